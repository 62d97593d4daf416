import { malformed } from '../formats/tsfile/bytes.js';
import { chunkAt, decodePage, listPages, type Page } from '../formats/tsfile/chunk-reader.js';
import type { Series } from '../formats/tsfile/index-reader.js';
import { KIND } from '../formats/tsfile/layout.js';
import type { Points } from '../formats/tsfile/points.js';
import type { TimeRange } from '../model/time-set.js';
import type { RandomAccessFile } from '../stores/random-access.js';

const KEPT_TIME_BYTES = 8 << 20;
const MANY_SERIES = 32;

export interface PageLoader {
  /** Its earliest and latest time, where the file says. */
  readonly span: TimeRange | undefined;
  /** Decodes the page, as often as it is called. */
  load(): Promise<Points>;
}

/** Finds the pages of one device's chunks. If it is aligned, its series share the pages of its times. */
export class DevicePages {
  private readonly timeChunks: Map<number, readonly Page[]> = new Map();
  private readonly decodedTimes: Map<Page, Points> = new Map();
  private keptBytes: number = 0;
  private latestTimes: BigInt64Array | undefined;
  private latestUses: number = 0;

  constructor(
    private readonly file: RandomAccessFile,
    private readonly times: Series | undefined,
    private readonly share: number,
  ) {}

  /** For the chunk at `place` in the series' list, which has one or more points. */
  async loaders(series: Series, place: number): Promise<PageLoader[]> {
    if (series.type === 'VECTOR')
      return (await this.timePages(place)).map((page) => ({ span: page.span, load: () => this.timesOf(page) }));
    const pages = await this.list(series, place);
    if (pages[0].chunk.kind === KIND.alone)
      return pages.map((page) => ({ span: page.span, load: () => this.decode(page) }));
    const timePages = await this.timePages(this.timePlaceOf(series, place));
    if (timePages.length < pages.length) throw malformed('a chunk has more pages than its times');
    return pages.flatMap((page, at) =>
      page.size === 0
        ? []
        : { span: page.span, load: async () => this.decode(page, (await this.timesOf(timePages[at])).times) },
    );
  }

  /** Notes a use of a page's times, and tells whether so many series share them that keeping them costs little. */
  areShared(times: BigInt64Array): boolean {
    this.latestUses = times === this.latestTimes ? this.latestUses + 1 : 1;
    this.latestTimes = times;
    return this.latestUses > MANY_SERIES;
  }

  /** Chunks pair by their places, unless the series came late: then its times are the nearest before it. */
  private timePlaceOf({ offsets }: Series, place: number): number {
    const timeOffsets = this.times?.offsets ?? [];
    if (timeOffsets.length === offsets.length) return place;
    return timeOffsets.findLastIndex((offset) => offset < offsets[place]);
  }

  private async timePages(place: number): Promise<readonly Page[]> {
    if (!this.times || place < 0) throw malformed('the values of an aligned device have no times');
    const pages = this.timeChunks.get(place) ?? (await this.list(this.times, place));
    this.timeChunks.set(place, pages);
    return pages;
  }

  private async timesOf(page: Page): Promise<Points> {
    const known = this.decodedTimes.get(page);
    if (known) return known;
    const points = await this.decode(page);
    if (this.keptBytes > KEPT_TIME_BYTES * this.share) {
      this.decodedTimes.clear();
      this.timeChunks.clear();
      this.keptBytes = 0;
    }
    this.decodedTimes.set(page, points);
    this.keptBytes += points.times.byteLength;
    return points;
  }

  private async decode(page: Page, times?: BigInt64Array): Promise<Points> {
    return decodePage(page, await this.file.read(page.start, page.end), times);
  }

  private async list(series: Series, place: number): Promise<Page[]> {
    const [offset, statistics] = [series.offsets[place], series.statisticsAt(place)];
    const { file } = this;
    const { chunk, start } = await chunkAt(file, offset, series.name);
    if (chunk.name !== series.name || chunk.type !== series.type) {
      throw malformed('its index leads to the chunk of another series');
    }

    const pages = listPages(chunk, await file.read(start, start + chunk.size), start, statistics);
    const spans = pages.flatMap(({ span }) => span ?? []);
    if (spans.reduce((sum, { count }) => sum + count, 0) !== statistics.count) {
      throw malformed('the pages of a chunk do not add up');
    }
    return pages;
  }
}
