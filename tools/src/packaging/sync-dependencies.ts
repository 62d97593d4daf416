import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CHECKOUT } from '../checkout.js';
import { readPackageJson, thirdPartyDependencies } from './dependencies.js';

const root = { ...readPackageJson('.'), dependencies: thirdPartyDependencies() };
writeFileSync(join(CHECKOUT, 'package.json'), `${JSON.stringify(root, null, 2)}\n`);
