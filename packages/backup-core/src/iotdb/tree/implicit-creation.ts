import { PathPattern } from '../../selection/pattern.js';
import { quoteNode, sqlPath } from '../../sql/quoting.js';
import type { Server } from '../server.js';
import { ifRefused } from '../status.js';
import { createSeries, DEFAULT_COMPRESSOR, exactEncoding, type NewDevice, type NewSeries } from './create-series.js';
import { listDevices } from './list-devices.js';

/** For fewer devices than this, the checks cost more than they save. */
const LEAST_DEVICES = 4;
/** For a wider device the request is a small part of the cost. */
const MOST_SERIES = 64;

/** A device that its first tablet is to create. */
export interface PendingDevice {
  readonly isPending: boolean;
  /** A file that is still to be sent has a value of every series, and will create it just as well. */
  isInFile: boolean;
  /** A tablet or a file with a value for every series was stored. */
  written(): void;
  /** Creates it outright, unless it is there by now. `wasRefused`: a tablet failed, so try no more of this. */
  create(wasRefused?: boolean): Promise<void>;
}

/**
 * Declaring an aligned device takes a request of its own, which costs the server ten times what it spends on one that
 * a tablet creates. Such a device gets the server's defaults, so this serves only where those are what is wanted.
 */
export class ImplicitCreation {
  /** The declarations that the server was seen to give by default. */
  private readonly defaults: Set<string> = new Set();
  private isOff: boolean = false;
  private learning: Promise<unknown> = Promise.resolve();

  constructor(private readonly server: Server) {}

  /** Of some new devices: those left to their tablets, by name, and those that the caller must still create. */
  async sort(devices: readonly NewDevice[]): Promise<[pending: Map<string, PendingDevice>, rest: NewDevice[]]> {
    const plain = devices.filter(
      ({ aligned, series }) => aligned && series.length <= MOST_SERIES && series.every(isUsual),
    );
    if (this.isOff || plain.length < LEAST_DEVICES || (await this.anyHasRows(plain)))
      return [new Map<string, PendingDevice>(), [...devices]];
    const pending = new Map<string, PendingDevice>();
    const done = new Set<NewDevice>();
    for (const device of plain) {
      const outcome = this.isKnown(device)
        ? 'known'
        : await (this.learning = this.learning.then(() => this.learnFrom(device)));
      if (outcome === 'known') pending.set(device.name, this.pendingOf(device));
      if (outcome !== 'not made') done.add(device);
    }
    return [pending, devices.filter((device) => !done.has(device))];
  }

  private isKnown({ series }: NewDevice): boolean {
    return !this.isOff && series.every((each) => this.defaults.has(spell(each)));
  }

  /** Unlike a declaration, a tablet does not notice that someone else has made its device. */
  private async anyHasRows(devices: readonly NewDevice[]): Promise<boolean> {
    const sql = `select * from ${devices.map(({ name }) => sqlPath(name)).join(',')} limit 1 align by device`;
    return this.server.pagesIfAffordable(sql).then((pages) => pages?.length !== 0, ifRefused(true));
  }

  /** No statement shows the defaults, so one device is declared with types alone and then looked at. */
  private async learnFrom(device: NewDevice): Promise<'known' | 'made' | 'not made'> {
    if (this.isKnown(device)) return 'known';
    const path = sqlPath(device.name);
    const columns = device.series.map(({ name, type }) => `${quoteNode(name)} ${type}`);
    const sql = `create aligned timeseries ${path}(${columns.join(',')})`;
    if (this.isOff || !(await this.server.execute(sql).then(() => true, ifRefused(false)))) return 'not made';
    const found = await listDevices(this.server, {
      patterns: [new PathPattern(path)],
      wanted: () => true,
      labelled: false,
    });
    const given = new Set(found.at(0)?.columns.map(({ type, details }) => spell({ type, ...details })));
    if (device.series.every((each) => given.has(spell(each)))) {
      for (const declaration of given) this.defaults.add(declaration);
      return 'made';
    }
    this.isOff = true;
    await this.server.execute(
      `delete timeseries ${device.series.map(({ name }) => `${path}.${quoteNode(name)}`).join(',')}`,
    );
    return 'not made';
  }

  private pendingOf(device: NewDevice): PendingDevice {
    const pending = {
      isPending: true,
      isInFile: false,
      written: (): void => {
        pending.isPending = false;
      },
      create: async (wasRefused: boolean = false): Promise<void> => {
        this.isOff ||= wasRefused;
        if (pending.isPending) await createSeries(this.server, [device]);
        pending.isPending = false;
      },
    };
    return pending;
  }
}

function spell({ type, encoding = '', compressor = '' }: Pick<NewSeries, 'type'> & Partial<NewSeries>): string {
  return `${type} ${encoding} ${compressor}`;
}

/** Declared as a server with its stock settings would, with no alias or label. */
function isUsual({ type, encoding, compressor, details = {} }: NewSeries): boolean {
  const isLabelled = (details.alias ?? details.tags ?? details.attributes) !== undefined;
  return !isLabelled && encoding === exactEncoding(type) && compressor === DEFAULT_COMPRESSOR;
}
