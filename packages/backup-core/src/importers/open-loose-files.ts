import { createHash } from 'node:crypto';
import { tidyCatalog } from '../catalog/catalog.js';
import { type Entity, entityKey } from '../model/entity.js';
import { isWithin } from '../model/path.js';
import { timeZone } from '../model/time-zone.js';
import type { Origin, Source } from '../pipeline/source.js';
import { type Task, type TaskSource, withSlices } from '../pipeline/tasks.js';
import { MARKER } from '../repository/folder/names.js';
import { encryptionForReaders, inTheClear } from '../stores/encryption.js';
import type { Store } from '../stores/store.js';
import { chunksOf } from '../util/async.js';
import { hasCode, usage, withPlace } from '../util/errors.js';
import { Remarks } from '../util/remarks.js';
import { type Warn, warnOfEach } from '../util/warnings.js';
import { backupNotesOn } from './folder/backup-notes.js';
import { CSV, type FoundFile, TSFILE } from './folder/file-kinds.js';
import { type Folder, readFolder } from './folder/read-folder.js';
import { marksUsedIn } from './folder/used-marks.js';
import { type ImportTarget, type LooseFileOptions, parseDialect, settingsOf } from './options.js';
import { withNullWords } from './rows/null-words.js';
import { refusingMerges } from './rows/moved-devices.js';
import type { ReadSettings } from './rows/rows.js';
import { checkUnitsOfRows, checkUnitsOfTsFiles } from './schema/check-units.js';
import { Declarations } from './schema/declarations.js';
import { declaredEntity, planEntities } from './schema/entity-plans.js';
import { type Survey, surveyFile, type SurveySettings } from './schema/survey.js';
import { UserTypes } from './schema/user-types.js';
import { changedSincePlanning, type LooseTask, type SchemaTask } from './tasks/loose-task.js';
import { RowTasks, typesOf } from './tasks/row-tasks.js';
import type { TsFileTasks } from './tasks/tsfile-tasks.js';
import { TimeReader, type TimeSettings } from './values/time-reader.js';

export type { LooseFileOptions, ImportTarget } from './options.js';

const DECLARED_PER_TASK = 1000;

/**
 * Opens loose files, which are not a backup of ours: a folder of the Java tool, the official tools' files, or anyone's.
 * `file` picks one file of the folder. Opening reads every text file once, to learn its columns.
 */
export async function openLooseFiles(
  store: Store,
  file: string | undefined,
  options: LooseFileOptions,
  target: ImportTarget,
  warn: Warn,
): Promise<Source & TaskSource<LooseTask>> {
  return withSlices(await new LooseFileOpener(store, file, options, target, warn).open());
}

async function inFile<T>(name: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw withPlace(name, error);
  }
}

/** TsFiles and other files are read in different ways, so that nothing could say which of the two is to win. */
function checkApart(tasks: readonly Task[]): void {
  const seen = new Set<string>();
  for (const entity of tasks.flatMap(({ entities }) => entities)) {
    if (seen.has(entityKey(entity))) {
      throw usage(
        `${entity.name} is both in a TsFile and in a file of another format`,
        'Import one format at a time, with -c, or with --from-format in convert.',
      );
    }
    seen.add(entityKey(entity));
  }
}

class LooseFileOpener {
  private readonly remarks: Remarks = new Remarks({ namesFirst: true, namesShown: 8 });
  private readonly declarations: Declarations = new Declarations();
  private readonly onTarget: Map<string, Entity> = new Map();
  private readonly userTypes: UserTypes;

  private times: TimeSettings;
  private hasNamedZone: boolean;
  private sharesMarks: boolean;
  private readonly appliesStructure: boolean;
  private settings: Omit<ReadSettings, 'notify'>;

  constructor(
    private readonly store: Store,
    private readonly only: string | undefined,
    private readonly options: LooseFileOptions,
    private readonly target: ImportTarget,
    private readonly warn: Warn,
  ) {
    this.userTypes = new UserTypes(options.types);
    this.settings = {
      ...settingsOf(options),
      userTypeOf: (name) => this.userTypes.ofField(name),
      onMoved: refusingMerges(),
    };
    const { precision } = target;
    const writtenIn = target.isPrecisionStated ? precision : undefined;
    this.times = { precision, zone: timeZone(options.timeZone), format: options.timeFormat, writtenIn };
    this.hasNamedZone = options.timeZone !== undefined;
    this.sharesMarks = options.sharesMarks ?? false;
    this.appliesStructure = options.structure ?? true;
  }

  async open(): Promise<TaskSource<LooseTask>> {
    const folder = await readFolder(this.store, this.only, this.options, this.remarks);
    const { charset = folder.settings.charset, quoting = folder.settings.quoting } = this.settings;
    this.settings = { ...this.settings, charset, quoting };
    for (const found of folder.files) await this.readSchema(found);
    folder.checkDevices?.(this.declarations.entities.size);
    const isDescribed = this.only !== undefined && (await this.readBackupNotes(this.only, folder));
    this.settings = {
      ...this.settings,
      tables: this.declarations.tables(),
      createdTables: this.declarations.createdTables,
    };

    const surveys = await this.survey(folder.files);
    const rows = await this.rowTasks(surveys, folder);
    const tsFiles = await this.tsFileTasks(folder.files);
    if (tsFiles && this.options.nullWords?.length)
      throw usage(
        '--null-words does not apply to TsFiles, whose values are taken as they are',
        'Import them without it.',
      );
    const tasks: LooseTask[] = [...rows.plan(), ...(tsFiles?.plan() ?? [])];
    checkApart(tasks);
    // A single file of a folder brings only its own part of the folder's structure.
    const isWhole = this.only === undefined || (folder.files.length === 1 && !isDescribed);
    if (this.appliesStructure && isWhole) tasks.push(...(await this.schemaTasks(tasks)));
    const entities = tasks.flatMap((task) => task.entities);
    if (entities.length === 0) {
      const faulty = surveys.find(({ fault }) => fault);
      if (faulty) throw withPlace(faulty.file.name, faulty.fault);
      throw usage(
        `there is nothing to import in ${this.label()}: no file has a value`,
        'Check that -f names the right files.',
      );
    }
    return {
      origin: this.origin(folder, entities),
      plan: () => tasks,
      async *read(task, request) {
        if (task.kind === 'rows') yield* rows.read(task, request);
        else if (task.kind === 'tsfiles') {
          if (!tsFiles) throw changedSincePlanning(task.entities[0].name);
          yield* tsFiles.read(task, request);
        }
      },
    };
  }

  private label(): string {
    const { store, only } = this;
    return only === undefined || inTheClear(store).piped ? store.location : `${store.location}/${only}`;
  }

  private settingsFor({ file, isOurs }: FoundFile): ReadSettings {
    const quoting = isOurs ? 'standard' : this.settings.quoting;
    const { format, writtenIn, precision } = this.times;
    const assumedUnit = (format ?? writtenIn) === undefined ? precision : undefined;
    return { ...this.settings, quoting, assumedUnit, notify: (remark) => this.remarks.add(file.name, remark) };
  }

  private async readSchema(found: FoundFile): Promise<void> {
    const { file, kind } = found;
    try {
      if (kind.readSchema) this.declarations.add(await kind.readSchema(file, this.settingsFor(found)));
    } catch (error) {
      if (this.appliesStructure || !hasCode(error, 'DAMAGED')) throw withPlace(file.name, error);
      this.remarks.add(file.name, `its types were not used (${error.message})`);
    }
  }

  /** Our CSV and JSON files hold no types, but their backup does. Says whether there was such a description. */
  private async readBackupNotes(name: string, { files }: Folder): Promise<boolean> {
    if (!files.some(({ kind }) => ['CSV', 'JSON', 'SQL'].includes(kind.format ?? ''))) return false;
    const notes = await backupNotesOn(this.store, name);
    const endsLines = notes?.precision !== undefined || (await this.store.size(MARKER)) !== undefined;
    this.settings = { ...this.settings, endsLines };
    if (!notes) return false;
    this.times = { ...this.times, writtenIn: notes.precision ?? this.times.writtenIn };
    const given: Partial<ReadSettings> = this.sharesMarks ? {} : this.settings;
    const { delimiter = notes.csv?.delimiter, quote = notes.csv?.quote, escape = notes.csv?.escape } = given;
    this.sharesMarks = false;
    this.settings = { ...this.settings, delimiter, quote, escape };
    // A script declares its own columns.
    if (files.some(({ kind }) => kind.readSchema)) return false;
    this.declarations.add({ entities: notes.entities, databases: [] });
    return true;
  }

  private readonly nameZone = (file: string): void => {
    if (this.hasNamedZone) return;
    this.hasNamedZone = true;
    const zone = new Intl.DateTimeFormat().resolvedOptions().timeZone;
    this.warn(
      'INPUT_FILE',
      `${file}: times without an offset were read in this machine's zone, ${zone}; -tz names another`,
    );
  };

  private surveySettings(): SurveySettings {
    const { tolerant = false, signal } = this.options;
    const typeOf: SurveySettings['typeOf'] = (entity, column) => this.declarations.column(entity, column)?.type;
    return { times: this.times, tolerant, typeOf, isFinal: false, signal };
  }

  private async survey(files: readonly FoundFile[]): Promise<Survey[]> {
    const surveys: Survey[] = [];
    for (const found of files) {
      const [{ file, kind }, settings] = [found, this.settingsFor(found)];
      const { open } = kind;
      if (!open) continue;
      const survey = async (): Promise<Survey> => {
        const opened = await open(file, { ...settings, ...(await this.ownMarks(found)) });
        const reader = withNullWords(opened, this.options.nullWords);
        return surveyFile({ file, reader, notify: settings.notify }, this.surveySettings());
      };
      surveys.push(await inFile(file.name, survey));
    }
    return surveys;
  }

  private async ownMarks({ file, kind }: FoundFile): Promise<Partial<ReadSettings>> {
    return this.sharesMarks && kind === CSV ? marksUsedIn(file, this.settings) : {};
  }

  private async askTarget(entities: Iterable<Pick<Entity, 'kind' | 'name'>>): Promise<void> {
    const wanted = new Map(Array.from(entities, ({ kind, name }) => [entityKey({ kind, name }), { kind, name }]));
    if (wanted.size === 0) return;
    for (const entity of await this.target.describe([...wanted.values()])) this.onTarget.set(entityKey(entity), entity);
  }

  private async rowTasks(surveys: Survey[], folder: Folder): Promise<RowTasks> {
    const { userTypes, declarations, appliesStructure, onTarget, options } = this;
    await this.askTarget(surveys.flatMap(({ entities }) => Array.from(entities.values(), ({ entity }) => entity)));
    const sources = { userTypes, declarations, appliesStructure, onTarget, mark: parseDialect(options.dialect).mark };
    if (surveys.some(({ hasAmbiguousRows }) => hasAmbiguousRows)) {
      const typeOf = typesOf(planEntities(surveys, { ...sources, remarks: new Remarks() }));
      for (const [at, survey] of surveys.entries()) {
        if (!survey.hasAmbiguousRows) continue;
        surveys[at] = await inFile(survey.file.name, () =>
          surveyFile(survey, { ...this.surveySettings(), typeOf, isFinal: true }),
        );
      }
    }
    checkUnitsOfRows(surveys, folder.isOneExport, this.times.precision);
    for (const { file, usedZone } of surveys) if (usedZone) this.nameZone(file.name);
    const plans = planEntities(surveys, { ...sources, remarks: this.remarks });
    const tasks = new RowTasks(surveys, plans, this.times, options.repeatedTimes ?? 'refuse', this.nameZone);
    userTypes.checkAllUsed();
    if (!options.tolerant) await tasks.checkFirstRows(options.signal);
    return tasks;
  }

  private async tsFileTasks(found: readonly FoundFile[]): Promise<TsFileTasks | undefined> {
    const files = found.filter(({ kind }) => kind === TSFILE).map(({ file }) => file);
    if (files.length === 0) return undefined;
    const { openTsFileTasks } = await import('./tasks/tsfile-tasks.js');
    const { format, precision, writtenIn } = this.times;
    const tasks = await openTsFileTasks(this.store, files, {
      database: this.settings.database ?? this.settings.table?.database,
      declarations: this.appliesStructure ? this.declarations : undefined,
      times: format === undefined || format === precision ? undefined : new TimeReader(this.times),
      isChosen: this.options.isChosen,
      chosenTimes: this.options.chosenTimes,
      signal: this.options.signal,
    });
    if (writtenIn === undefined && format !== precision) checkUnitsOfTsFiles(tasks.plan(), precision);
    return tasks;
  }

  /** For the entities that have a declaration and no data. */
  private async schemaTasks(tasks: readonly Task[]): Promise<SchemaTask[]> {
    const held = new Set(tasks.flatMap(({ entities }) => entities.map(entityKey)));
    const rest = [...this.declarations.entities].filter(([key]) => !held.has(key));
    await this.askTarget(rest.filter(([, { aligned }]) => aligned === undefined).map(([, { entity }]) => entity));
    const all = rest.map(([key, declaration]) => declaredEntity(declaration, this.onTarget.get(key)));
    return chunksOf(all, DECLARED_PER_TASK).map((entities) => ({ kind: 'schema', entities, ordered: true }));
  }

  private origin({ files }: Folder, all: readonly Entity[]): Origin {
    // Other options would read other rows from the same files.
    const identity = createHash('sha256').update(
      JSON.stringify({ ...this.options, signal: undefined, tolerant: undefined, chosenTimes: undefined }),
    );
    for (const { file } of files) identity.update(`${JSON.stringify(file.name)} ${file.size}\n`);
    identity.update(inTheClear(this.store).piped?.digest ?? '');
    const databases = [...(this.appliesStructure ? this.declarations.databases : [])]
      .filter((database) => this.only === undefined || all.some(({ name }) => isWithin(name, database)))
      .map((name) => ({ name }));
    const tables = this.appliesStructure ? this.declarations.definitions : [];
    warnOfEach(this.warn, 'INPUT_FILE', this.remarks.lines());
    return {
      label: this.label(),
      identity: identity.digest('hex'),
      precision: this.target.precision,
      selection: {},
      encrypt: encryptionForReaders(this.store),
      catalog: tidyCatalog({ databases, tables, tableDatabases: tables.map(({ database }) => ({ name: database })) }),
      entities: () => all,
      totals: { entities: all.length, points: all.reduce((sum, { extent }) => sum + (extent?.points ?? 0), 0) },
    };
  }
}
