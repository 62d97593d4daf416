import { selectCatalog } from '../../catalog/select-catalog.js';
import type { Contents } from '../../pipeline/check-choices.js';
import { entityKey } from '../../model/entity.js';
import { choose } from './backup-source.js';
import type { Backup } from './backup.js';
import { decodeBlock, readBlocks } from './block-reader.js';

export function backupContents(parts: readonly Backup[], signal: AbortSignal): Contents {
  return {
    history: parts[0].header.selection,
    async *entities(selection) {
      for (const part of parts) {
        for await (const entry of part.entries(selection.wantsStructure || selection.looksAtLabels)) {
          signal.throwIfAborted();
          const chosen = choose(entry, selection)?.chosen;
          if (chosen) yield chosen;
        }
      }
    },
    async offerCatalog(selection) {
      for (const part of parts) await selectCatalog(await part.catalog(), selection, []);
    },
    async hasTaggedDevice(tables, selection) {
      const wanted = new Set(tables.map(entityKey));
      for (const part of parts) {
        for await (const entry of part.entries(false)) {
          if (!wanted.has(entityKey(entry.entity))) continue;
          for await (const raw of readBlocks([{ entry, blocks: entry.record.blocks }])) {
            signal.throwIfAborted();
            if (selection.hasTaggedRow(await decodeBlock(raw))) return true;
          }
        }
      }
      return false;
    },
  };
}
