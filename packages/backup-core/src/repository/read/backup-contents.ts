import { selectCatalog } from '../../catalog/select-catalog.js';
import { entityKey } from '../../model/entity.js';
import type { SourceContents } from '../../pipeline/check-choices.js';
import type { Backup } from './backup.js';
import { decodeBlock, readBlocks } from './block-reader.js';
import { chosenEntries } from './chosen-entries.js';

export function backupContents(backup: Backup, signal: AbortSignal): SourceContents {
  return {
    history: backup.selection,
    async *entities(selection) {
      for await (const { chosen } of chosenEntries(backup, selection, signal)) yield chosen;
    },
    offerCatalog: async (selection) => selectCatalog(await backup.catalog(), selection, []),
    async hasTaggedDevice(tables, selection) {
      const wanted = new Set(tables.map(entityKey));
      for await (const entry of backup.entries(false)) {
        if (!wanted.has(entityKey(entry.entity))) continue;
        for await (const raw of readBlocks([{ entry, blocks: entry.record.blocks }])) {
          signal.throwIfAborted();
          if (selection.hasTaggedRow(await decodeBlock(raw))) return true;
        }
      }
      return false;
    },
  };
}
