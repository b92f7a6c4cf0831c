import StetDrafts
import StetEngine
import StetStore
import StetValues

/// A file of any format, read whole for one table.
struct LoadedFile {
  var rows: ImportedRows
  let places: FilePlaces
  let origin: ExportKinship.Origin
  /// Whether it is an export, byte for byte, so that each cell means just what it says.
  let isUntouchedExport: Bool

  init(edited input: InputFile, for request: ImportRequest, in store: Store, ledger: OutputLedger?)
    throws
  {
    var options = ReadingOptions()
    options.sheet = request.sheet
    options.encoding = request.encoding
    options.hasExactClient = store.dialect.capabilities.hasExactTextFiles
    let matcher = try request.fieldMatcher(in: store)
    try self.init(input, options, matcher: matcher, for: request, in: store, ledger: ledger)
  }

  init(
    earlierExport input: InputFile, for request: ImportRequest, in store: Store,
    ledger: OutputLedger?
  ) throws {
    var matcher = try request.fieldMatcher(in: store)
    matcher.insistsOnMap = false
    do {
      try self.init(
        input, ReadingOptions(), matcher: matcher, for: request, in: store, ledger: ledger)
    } catch let refusal as Refusal where refusal.isAboutEncoding {
      throw Refusal(.notAnExport(path: input.name))
    }
  }

  private init(
    _ input: InputFile, _ options: ReadingOptions, matcher: FieldMatcher,
    for request: ImportRequest,
    in store: Store, ledger: OutputLedger?
  ) throws {
    let written = try ledger?.kind(of: input)
    var options = options
    options.format = FileFormat(path: input.name)
    options.tableName = request.table.name
    options.isRaw = written == .rawExport || (request.isRaw && written != .export)
    isUntouchedExport = written == .export || written == .rawExport
    if isUntouchedExport { options.hasExactClient = false }
    origin = ExportKinship.Origin(
      destination: RememberedExport.Heading.destination(of: FileStatus.resolving(input.path)),
      modified: input.status?.modified ?? .max)
    let places = FilePlaces(path: input.name)
    self.places = places
    rows = try places.naming {
      var rows = try ImportedRows(
        reading: input, options: options, matcher: matcher, places: places)
      try Self.convertStructures(in: &rows, for: request.table, in: store)
      try Self.settleNullWords(in: &rows, ifLoading: request.table, in: store)
      return rows
    }
    guard isUntouchedExport else { return }
    rows.handler = .program
    rows.nestsJSON = false
    rows.remarks.removeAll { $0.refusal == nil }
  }

  /// In a file that fills an empty table, a bare `NULL` is text if its field cannot be NULL, or if its column
  /// spells NULL as an empty cell. That is how `\copy` and stet 0.1.0 write such text.
  private static func settleNullWords(
    in file: inout ImportedRows, ifLoading table: Table, in store: Store
  ) throws {
    let doubts = file.remarks.indices.filter { file.remarks[$0].kind == .nullWord }
    guard !doubts.isEmpty, let fields = file.shapes.first, try store.sample(of: table).isEmpty
    else { return }
    let settled = Set(doubts.map { file.remarks[$0].position }).filter { [file] position in
      fields[position].isRequired || file.rows.contains { $0.values[position].isNull }
    }
    for index in doubts where settled.contains(file.remarks[index].position) {
      file.remarks[index].kind = .plain
    }
  }

  /// Has the engine turn JSON arrays and objects into its own arrays and composites, a column at a time.
  private static func convertStructures(
    in file: inout ImportedRows, for table: Table, in store: Store
  )
    throws
  {
    let remarks = file.remarks.filter { $0.kind == .structure }
    let field = { [file] (remark: Remark) in
      file.shapes[file.rows[remark.row].shape][remark.position]
    }
    let byColumn = Dictionary(grouping: remarks) { field($0).column }.sorted { $0.key < $1.key }
    var converted: [(Remark, Value)] = []
    for batch in byColumn.flatMap(\.value.batches).map(Array.init) {
      let texts = batch.map { file.rows[$0.row].values[$0.position] }
      do {
        converted += zip(batch, try store.values(ofJSON: texts, for: field(batch[0]), of: table))
      } catch let refusal as Refusal {
        let remark = batch[(refusal.cause as? UnfitValue)?.position ?? 0]
        throw refusal.about(field(remark), onLine: file.rows[remark.row].line)
      }
    }
    for (remark, value) in converted {
      file.rows[remark.row].values = file.rows[remark.row].values.setting(
        remark.position, to: value)
    }
  }
}
