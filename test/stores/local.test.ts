import { join } from 'node:path';
import { openStore } from '../../packages/backup-core/src/stores/open-store.js';
import { tempFolder } from '../support/servers.js';
import { describeStore } from './conformance.js';

describeStore('a local folder', () => openStore(join(tempFolder(), 'backup')));
