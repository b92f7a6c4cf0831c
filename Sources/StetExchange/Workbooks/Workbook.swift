import StetDrafts
import StetValues

/// An `.xlsx` file, open for reading.
struct Workbook {
  private struct Sheet {
    let name: String
    let part: String
    let isHidden: Bool
  }

  private struct Relationship {
    let id: String
    /// The last part of its type, such as `worksheet`.
    let kind: Substring
    let part: String
  }

  private let archive: ZipArchive
  private var sheets: [Sheet] = []
  private let relationships: [Relationship]
  private var countsFrom1904: Bool = false

  init(_ file: InputFile) throws {
    let archive = try ZipArchive(file)
    self.archive = archive
    let main = try Self.relationships(of: "", in: archive).first { $0.kind == "officeDocument" }
    guard let main, archive.has(main.part), main.part.hasSuffix(".xml") else {
      throw Refusal(.notAWorkbook(path: file.name))
    }
    let relationships = try Self.relationships(of: main.part, in: archive)
    self.relationships = relationships
    let worksheets = Dictionary(
      relationships.filter { $0.kind == "worksheet" }.map { ($0.id, $0.part) }
    ) {
      first, _ in first
    }
    var sheets: [Sheet] = []
    var countsFrom1904 = false
    try ElementReader.read(main.part, of: archive) { name, attributes in
      if name.is("workbookpr"), let setting = attributes["date1904"] {
        countsFrom1904 = setting == "1" || setting == "true"
      } else if name.is("sheet"), let part = attributes["id"].flatMap({ worksheets[$0] }) {
        let isHidden = attributes["state"].map { $0 != "visible" } ?? false
        sheets.append(Sheet(name: attributes["name"] ?? "", part: part, isHidden: isHidden))
      }
    }
    guard !sheets.isEmpty else { throw Refusal(.notAWorkbook(path: file.name)) }
    self.sheets = sheets
    self.countsFrom1904 = countsFrom1904
  }

  func rows(options: ReadingOptions, matcher: FieldMatcher, places: FilePlaces) throws
    -> ImportedRows
  {
    let sheet = try chooseSheet(named: options.sheet, forTable: options.tableName)
    places.sheet = sheet.name
    try archive.admit(sheet.part)
    let strings = SharedStrings()
    if let part = part("sharedStrings") { try strings.read(part, of: archive) }
    let styles = CellFormats()
    if let part = part("styles") { try styles.read(part, of: archive) }
    let table = SheetTable(matcher: matcher, places: places, countsFrom1904: countsFrom1904)
    let scanner = SheetScanner(
      strings: strings, formats: styles.formats, in: archive.name, into: table)
    try scanner.read(sheet.part, of: archive)
    return try table.finish()
  }

  private func part(_ kind: String) -> String? {
    relationships.first { $0.kind == kind }?.part
  }

  // MARK: Sheets

  private func chooseSheet(named wanted: String?, forTable table: String) throws -> Sheet {
    if let wanted {
      guard let sheet = sheet(named: wanted, among: sheets) else {
        throw Refusal(.noSuchSheet(path: archive.name, name: wanted, names: sheets.map(\.name)))
      }
      return sheet
    }
    // A hidden sheet holds such things as the choices of a drop-down list.
    let visible = sheets.filter { !$0.isHidden }
    guard visible.count > 1 else { return visible.first ?? sheets[0] }
    var seen: Set<String> = []
    let filled = try visible.filter { try seen.insert($0.part).inserted && holdsData($0) }
    guard filled.count > 1 else { return filled.first ?? visible[0] }
    let names = [SheetName.of(table), String(table.split(separator: ".").last ?? "")]
    guard let sheet = names.lazy.compactMap({ sheet(named: $0, among: filled) }).first else {
      throw Refusal(.severalSheets(path: archive.name, names: filled.map(\.name)))
    }
    return sheet
  }

  private func sheet(named name: String, among sheets: [Sheet]) -> Sheet? {
    if let exact = sheets.first(where: { $0.name == name }) { return exact }
    let similar = sheets.filter { FieldMatcher.squeezing($0.name) == FieldMatcher.squeezing(name) }
    return similar.count == 1 ? similar[0] : nil
  }

  private func holdsData(_ sheet: Sheet) throws -> Bool {
    let finder = ValueFinder()
    try finder.read(sheet.part, of: archive)
    return finder.hasEnough
  }

  // MARK: Parts

  /// Those of a part, or with an empty name those of the whole file.
  private static func relationships(of part: String, in archive: ZipArchive) throws
    -> [Relationship]
  {
    let folder = part.split(separator: "/").dropLast()
    let list = (folder + ["_rels", (part.split(separator: "/").last ?? "") + ".rels"]).joined(
      separator: "/")
    guard archive.has(list) else { return [] }
    var found: [Relationship] = []
    try ElementReader.read(list, of: archive) { name, attributes in
      guard name.is("relationship"), let target = attributes["target"] else { return }
      var path = target.hasPrefix("/") ? [] : Array(folder)
      for step in target.split(separator: "/") where step != "." {
        if step == ".." { _ = path.popLast() } else { path.append(step) }
      }
      found.append(
        Relationship(
          id: attributes["id"] ?? "", kind: attributes["type"]?.split(separator: "/").last ?? "",
          part: path.joined(separator: "/")))
    }
    return found
  }
}

/// For a small part, of which only the opening tags matter.
private final class ElementReader: XMLReader {
  private let body: (XMLName, XMLAttributes) -> Void
  private let tooMany: Refusal
  private var count: Int = 0

  private static let mostElements: Int = 1 << 20

  static func read(
    _ part: String, of archive: ZipArchive, _ body: @escaping (XMLName, XMLAttributes) -> Void
  ) throws {
    let reader = ElementReader(body, tooMany: archive.damage("\(part) has too many entries"))
    try reader.read(part, of: archive)
  }

  private init(_ body: @escaping (XMLName, XMLAttributes) -> Void, tooMany: Refusal) {
    self.body = body
    self.tooMany = tooMany
  }

  func open(_ name: XMLName, _ attributes: XMLAttributes) throws {
    count += 1
    guard count <= Self.mostElements else { throw tooMany }
    body(name, attributes)
  }
}

/// Reads a sheet up to its first cell that has a value.
private final class ValueFinder: XMLReader {
  private(set) var hasEnough: Bool = false

  func open(_ name: XMLName, _ attributes: XMLAttributes) {
    if name.is("v") || name.is("is") || name.is("f") { hasEnough = true }
  }
}
