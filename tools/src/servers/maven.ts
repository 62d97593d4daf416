import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { cachedFolder } from './cache.js';
import { requireJava, requireMaven } from './prerequisites.js';
import { run } from './run.js';

/** A value for `java -cp` with the artifacts (`group:name:version`) and all that they need, resolved once. */
export async function mavenClasspath(cacheName: string, artifacts: readonly string[]): Promise<string> {
  requireJava();
  const folder = await cachedFolder(cacheName, async (draft) => {
    requireMaven();
    const pom = join(draft, 'pom.xml');
    await writeFile(pom, pomOf(artifacts));
    const goal = ['dependency:copy-dependencies', '-DoutputDirectory=lib', '-DincludeScope=runtime'];
    await run('mvn', ['--quiet', '--batch-mode', '--file', pom, ...goal]);
  });
  return join(folder, 'lib', '*');
}

function pomOf(artifacts: readonly string[]): string {
  const coordinates = (artifact: string): string => {
    const [group, name, version] = artifact.split(':');
    return `<groupId>${group}</groupId><artifactId>${name}</artifactId><version>${version}</version>`;
  };
  return `<project>
  <modelVersion>4.0.0</modelVersion>
  ${coordinates('workbench:jars:0')}
  <packaging>pom</packaging>
  <dependencies>
    ${artifacts.map((artifact) => `<dependency>${coordinates(artifact)}</dependency>`).join('\n    ')}
  </dependencies>
</project>
`;
}
