import { startIotdb } from '../support/servers.js';
import { tableCases } from './table-cases.js';

tableCases(() => startIotdb({ version: '2.0.1-beta' }));
