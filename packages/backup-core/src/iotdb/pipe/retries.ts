import type { Entity } from '../../model/entity.js';
import { pause } from '../../util/retry.js';
import { countServerPoints } from '../count-points.js';
import { type AttemptContext, IncompleteSnapshotError, receiveFiles } from './attempt.js';
import type { Figures } from './confirm.js';
import { countArrived, hasPointsOf } from './count-arrived.js';
import { IncomingCutFile } from './incoming-cut-file.js';
import { Cut, type CutSettings } from './cut.js';
import type { FileReceiver, Partition, ReceiverContext } from './file-receiver.js';
import { IncomingWholeFile } from './incoming-file.js';
import type { PipeScope } from './scope.js';

const MOST_IDLE_ATTEMPTS = 5;
const PAUSE_MS = 200;

/** What all the attempts of one job have in common. */
export interface SnapshotContext
  extends Omit<AttemptContext, 'onTaken' | 'openIncomingFile' | 'hasPointsOf'>, CutSettings {
  /** The databases of which only a part is chosen. */
  readonly cutDatabases: ReadonlySet<string>;
  /** The store held files when the job began, so counting every point would cost more than all the rest. */
  readonly isIncremental: boolean;
}

/** Some pipes that run together. */
export interface PipeGroup {
  readonly scopes: readonly PipeScope[];
  readonly entities: readonly Entity[];
  /** Those of the entities that are in `cutDatabases`. */
  readonly cutEntities: readonly Entity[];
  readonly onCounted: (counts: Figures) => void;
}

/** Has the server send its files until one attempt is confirmed. What an earlier one stored is not sent again. */
export async function receiveUntilWhole(
  context: SnapshotContext,
  group: PipeGroup,
): Promise<{ receiver: FileReceiver; counts: Figures }> {
  const { server } = context;
  // A writer and compaction make new files without end, so only those that were opened before the job are progress.
  const oldFiles = new Set<string>();
  const onTaken: ReceiverContext['onTaken'] = ({ node, region, partition, isSequence }, openedMs) => {
    if (openedMs <= context.startedMs) oldFiles.add([node, region, partition, isSequence, openedMs].join());
  };
  const attempt = {
    ...context,
    onTaken,
    hasPointsOf: (receiver: FileReceiver, partitions: readonly Partition[]) =>
      hasPointsOf(context, group.entities, receiver, partitions),
  };
  let expected = await readExpected(context, group, !context.isIncremental);
  let replicasChanged = false;
  for (let idleAttempts = 0; ;) {
    const { openIncomingFile } = expected;
    const before = oldFiles.size;
    try {
      const receiver = await receiveFiles({ ...attempt, openIncomingFile }, group.scopes, expected.counts);
      const counts = expected.counts ?? (await countArrived(context, group.entities, receiver));
      group.onCounted(counts);
      return { receiver, counts };
    } catch (error) {
      if (!(error instanceof IncompleteSnapshotError)) throw error;
      if (error.reason === 'uncounted') {
        expected = await readExpected(context, group, true);
        continue;
      }
      idleAttempts = oldFiles.size > before ? 0 : idleAttempts + 1;
      // A stall has used up the job's patience already.
      if (idleAttempts === (error.reason === 'stall' ? 1 : MOST_IDLE_ATTEMPTS)) throw error;
      server.warn('REPEATED', `${error.message}, so the server is asked again for what is missing`);
      await pause(PAUSE_MS * idleAttempts, server.signal);
      // A deletion may have taken whole files. But a replica that lags must not be measured by itself.
      replicasChanged ||= error.reason === 'replicas';
      if (!replicasChanged || !expected.counts) expected = await readExpected(context, group, true);
    }
  }
}

/** The counts come first, so that a writer can only add to the chosen devices and to what arrives. */
async function readExpected(
  context: SnapshotContext,
  { entities, cutEntities, onCounted }: PipeGroup,
  withCounts: boolean,
): Promise<{ counts: Figures | undefined } & Pick<ReceiverContext, 'openIncomingFile'>> {
  const { server, selection, cutDatabases } = context;
  const counts = withCounts ? await countServerPoints(server, entities, selection) : undefined;
  if (counts) onCounted(counts);
  const cut = await Cut.read(server, cutEntities, context);
  return {
    counts,
    openIncomingFile: (database) =>
      cutDatabases.has(database) ? new IncomingCutFile(context, cut, server.signal) : new IncomingWholeFile(context),
  };
}
