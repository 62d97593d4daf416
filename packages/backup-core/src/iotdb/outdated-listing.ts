import { BackupError } from '../util/errors.js';

/** A job cannot go on under the schema that it listed, though a new listing would serve. */
export class OutdatedListing extends BackupError {
  constructor(message: string, hint: string) {
    super('REFUSED', message, { hint });
  }
}
