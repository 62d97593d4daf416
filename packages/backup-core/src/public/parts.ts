import type { Observable, OperatorFunction } from 'rxjs';
import * as comparing from '../jobs/compare-with-server.js';
import { checkOptions } from '../jobs/options/check.js';
import { RENAME } from '../jobs/options/options.js';
import * as repositorySource from '../jobs/repository/from-repository.js';
import * as repositorySink from '../jobs/repository/to-repository.js';
import * as sources from '../jobs/sources.js';
import * as fileSink from '../jobs/to-file.js';
import * as folderSink from '../jobs/to-folder.js';
import * as serverSink from '../jobs/to-server.js';
import type { JobEvent } from '../pipeline/events.js';
import * as renaming from '../pipeline/rename.js';
import type { OpenSink } from '../pipeline/sink.js';
import type { Slice } from '../pipeline/source.js';
import type { Stage } from '../pipeline/stages.js';
import * as throttling from '../pipeline/throttle.js';
import * as ownSink from '../pipeline/to-sink.js';
import { callForPrograms, forPrograms } from './for-programs.js';
import type {
  CompareWithServerOptions,
  FromFolderOptions,
  FromRepositoryOptions,
  FromServerOptions,
  RenameOptions,
  ToFileOptions,
  ToFolderOptions,
  ToRepositoryOptions,
  ToServerOptions,
} from './options.js';

/** The sources, stages and sinks that a program composes a job of. */

export type SourceSettings = Pick<sources.SourceSettings, 'nowMs' | 'splitsTables'>;

/** The last operator of a pipe. It writes the slices, and makes a job of them. */
export type SinkOperator = OperatorFunction<Slice, JobEvent>;

/** A source of the chosen devices and tables of a server. With nothing chosen, it gives all that the server has. */
export function fromServer(options: FromServerOptions, settings?: SourceSettings): Observable<Slice> {
  return forPrograms(sources.fromServer(options, settings));
}

/** A source of one backup of a repository: the latest, unless `backup` or `asOf` chooses another. */
export function fromRepository(options: FromRepositoryOptions): Observable<Slice> {
  return forPrograms(repositorySource.fromRepository(options));
}

/** A source of a backup folder, a folder of the Java tool, or any file or folder of files that can be imported. */
export function fromFolder(options: FromFolderOptions, settings?: SourceSettings): Observable<Slice> {
  return forPrograms(sources.fromFolder(options, settings));
}

/** A stage that moves devices, databases and tables, maps between the tree and tables, and sets tags. */
export function rename(options: RenameOptions): Stage {
  return callForPrograms(() => renaming.rename(checkOptions(RENAME, options)));
}

/** A stage that holds a job to a rate: a number of points a second, or bytes of values a second such as `20MB`. */
export function throttle(maxRate: string | number): Stage {
  return callForPrograms(() => throttling.throttle(maxRate));
}

/** A sink that writes a backup into a repository, which it creates if need be. */
export function toRepository(options: ToRepositoryOptions): SinkOperator {
  return (slices) => slices.pipe(repositorySink.toRepository(options), forPrograms);
}

/** A sink that writes a backup into a folder. */
export function toFolder(options: ToFolderOptions): SinkOperator {
  return (slices) => slices.pipe(folderSink.toFolder(options), forPrograms);
}

/** A sink that writes the rows of all devices and tables to one plain file, or to a stream. */
export function toFile(options: ToFileOptions): SinkOperator {
  return (slices) => slices.pipe(fileSink.toFile(options), forPrograms);
}

/** A sink that restores schema and rows into a server. */
export function toServer(options: ToServerOptions): SinkOperator {
  return (slices) => slices.pipe(serverSink.toServer(options), forPrograms);
}

/**
 * A sink that writes nothing, and fails with DIFFERENT unless the server holds the same values, apart from newer ones.
 * Each difference comes first as a warning.
 */
export function compareWithServer(options: CompareWithServerOptions): SinkOperator {
  return (slices) => slices.pipe(comparing.compareWithServer(options), forPrograms);
}

/** Writes slices to a sink of your own, pulling their batches only as fast as it takes them: by default, one slice at a time. */
export function toSink(open: OpenSink, { parallel = 1, signal }: Partial<ownSink.RunOptions> = {}): SinkOperator {
  return (slices) => slices.pipe(ownSink.toSink(open, { parallel, signal }), forPrograms);
}
