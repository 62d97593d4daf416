import { target } from '../support/servers.js';
import { tableCases } from './table-cases.js';

tableCases(() => target);
