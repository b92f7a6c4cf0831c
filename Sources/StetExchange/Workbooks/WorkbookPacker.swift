import StetDrafts
import StetEngine
import StetValues

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// Makes a workbook of one sheet. The sheet's XML waits in a temporary file until libzip packs it.
final class WorkbookPacker {
  static let declaration: String = "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n"
  static let namespace: String = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"

  private let zip: ZipLibrary
  private let file: FileReplacement
  private let spool: Int32
  private var sheetBytes: Int = 0

  private static let sheetPart: String = "xl/worksheets/sheet1.xml"
  private static let createsAfresh: Int32 = 1 | 8
  private static let deflate: Int32 = 8
  /// Higher levels take several times as long, and gain little on so regular a text.
  private static let compressionLevel: UInt32 = 1
  /// Any fixed time will do, so that the same rows give the same file. This is in 2001.
  private static let timeOfParts: Int = 1_000_000_000
  /// More than the other parts take.
  private static let roomForOtherParts: Int = 64 << 10

  init(into file: FileReplacement) throws {
    zip = try ZipLibrary.shared.get()
    self.file = file
    spool = try TemporaryFiles.unnamedFile()
  }

  deinit { close(spool) }

  func append(_ bytes: [UInt8]) throws {
    sheetBytes += bytes.count
    guard sheetBytes <= WorkbookLimits.unpackedBytes - Self.roomForOtherParts else {
      throw Refusal(WorkbookProblem.tooLarge)
    }
    guard bytes.withUnsafeBufferPointer({ writeAll($0, to: spool) }) else {
      throw Refusal(.spoolFull(error: systemError))
    }
  }

  func pack(sheetName: String) throws {
    try file.fill { path in
      var code: Int32 = 0
      guard let archive = zip.openPath(path, Self.createsAfresh, &code) else {
        throw Refusal(.writeFailed(name: file.name, error: systemError))
      }
      do {
        for (name, text) in Self.otherParts(sheetName: sheetName) {
          // The library frees the copy.
          let whole = Self.declaration + text
          try add(
            name, from: zip.sourceOfBytes(archive, strdup(whole), UInt64(whole.utf8.count), 1),
            to: archive)
        }
        lseek(spool, 0, SEEK_SET)
        let sheet = fdopen(dup(spool), "r").flatMap {
          zip.sourceOfStream(archive, $0, 0, Int64(sheetBytes))
        }
        try add(Self.sheetPart, from: sheet, to: archive)
        guard zip.close(archive) == 0 else { throw failure(of: archive) }
      } catch {
        zip.discard(archive)
        throw error
      }
    }
  }

  private func add(_ name: String, from source: ZipLibrary.Handle?, to archive: ZipLibrary.Handle)
    throws
  {
    guard let source else { throw failure(of: archive) }
    guard let index = UInt64(exactly: zip.add(archive, name, source, 0)) else {
      zip.freeSource(source)
      throw failure(of: archive)
    }
    guard zip.setCompression(archive, index, Self.deflate, Self.compressionLevel) == 0,
      zip.setTime(archive, index, Self.timeOfParts, 0) == 0
    else { throw failure(of: archive) }
  }

  private func failure(of archive: ZipLibrary.Handle) -> Refusal {
    Refusal(.writeFailed(name: file.name, error: String(cString: zip.archiveError(archive))))
  }

  // MARK: The parts around the sheet

  private static func otherParts(sheetName: String) -> [(name: String, text: String)] {
    let schemas = "http://schemas.openxmlformats.org"
    let kinds = schemas + "/officeDocument/2006/relationships"
    let types = "application/vnd.openxmlformats-"
    func relationships(_ targets: [(kind: String, part: String)]) -> String {
      let items = targets.enumerated().map { number, target in
        "<Relationship Id=\"rId\(number + 1)\" Type=\"\(kinds)/\(target.kind)\" Target=\"\(target.part)\"/>"
      }
      return
        "<Relationships xmlns=\"\(schemas)/package/2006/relationships\">\(items.joined())</Relationships>"
    }
    let overrides = [
      ("xl/workbook.xml", "sheet.main"), (sheetPart, "worksheet"), ("xl/styles.xml", "styles"),
    ].map {
      part, kind in
      "<Override PartName=\"/\(part)\" ContentType=\"\(types)officedocument.spreadsheetml.\(kind)+xml\"/>"
    }
    let contentTypes = """
      <Types xmlns="\(schemas)/package/2006/content-types">\
      <Default Extension="rels" ContentType="\(types)package.relationships+xml"/>\
      <Default Extension="xml" ContentType="application/xml"/>\(overrides.joined())</Types>
      """
    let workbook = """
      <workbook xmlns="\(namespace)" xmlns:r="\(kinds)"><bookViews><workbookView/></bookViews>\
      <sheets><sheet name="\(escaped(sheetName))" sheetId="1" r:id="rId1"/></sheets></workbook>
      """
    return [
      ("[Content_Types].xml", contentTypes),
      ("_rels/.rels", relationships([("officeDocument", "xl/workbook.xml")])),
      ("xl/workbook.xml", workbook),
      (
        "xl/_rels/workbook.xml.rels",
        relationships([("worksheet", "worksheets/sheet1.xml"), ("styles", "styles.xml")])
      ),
      ("xl/styles.xml", styles),
    ]
  }

  private static var styles: String {
    let formats = SheetStyle.allCases.filter { $0.formatNumber >= 164 }.map { style in
      "<numFmt numFmtId=\"\(style.formatNumber)\" formatCode=\"\(escaped(style.formatCode))\"/>"
    }
    let cellStyles = SheetStyle.allCases.map { style in
      """
      <xf numFmtId="\(style.formatNumber)" fontId="\(style == .heading ? 1 : 0)" fillId="0" borderId="0" \
      xfId="0" applyNumberFormat="1" applyFont="1"/>
      """
    }
    let font = "<sz val=\"11\"/><name val=\"Calibri\"/>"
    return """
      <styleSheet xmlns="\(namespace)"><numFmts count="\(formats.count)">\(formats.joined())</numFmts>\
      <fonts count="2"><font>\(font)</font><font><b/>\(font)</font></fonts>\
      <fills count="2"><fill><patternFill patternType="none"/></fill>\
      <fill><patternFill patternType="gray125"/></fill></fills>\
      <borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>\
      <cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>\
      <cellXfs count="\(cellStyles.count)">\(cellStyles.joined())</cellXfs>\
      <cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>
      """
  }

  private static func escaped(_ text: String) -> String {
    var bytes: [UInt8] = []
    Array(text.utf8).withUnsafeBufferPointer { SheetText.append($0, to: &bytes) }
    return String(decoding: bytes, as: UTF8.self)
  }
}
