import TestSupport
import Testing

/// A workbook that is broken or hostile gets an error, and one that is merely unusual is read.
@Suite(.enabled(if: Openpyxl.isAvailable, "it needs python3-openpyxl")) struct DamagedWorkbookTests
{
  private let folder: TemporaryFolder

  init() throws {
    folder = try TemporaryFolder()
    try #require(try run("export person good.xlsx").status == 0)
  }

  private func run(_ script: String) throws -> StetProcess.Result {
    try StetProcess.run(
      input: script, environment: ["XDG_STATE_HOME": folder.root], directory: folder.root)
  }

  /// `python` may change `parts`, a dictionary of texts, and call `after` with a function of the file's bytes.
  private func importing(_ python: String) throws -> StetProcess.Result {
    try Openpyxl.run(
      """
      import struct
      good = zipfile.ZipFile('good.xlsx')
      parts = {name: good.read(name).decode() for name in good.namelist()}
      SHEET = 'xl/worksheets/sheet1.xml'
      def rows(xml): parts[SHEET] = parts[SHEET].replace('</sheetData>', xml + '</sheetData>')
      def strings(xml):
          parts['xl/s.xml'] = '<sst>' + xml + '</sst>'
          parts['xl/_rels/workbook.xml.rels'] = parts['xl/_rels/workbook.xml.rels'].replace(
              '</Rel', '<Relationship Id="s" Type="x/sharedStrings" Target="/xl/../xl/s.xml"/></Rel')
      def claiming(size):
          def change(data):
              entry = data.rindex(SHEET.encode()) - 46
              return data[:entry + 24] + struct.pack('<I', size) + data[entry + 28:]
          return change
      finish = lambda data: data
      \(python)
      with zipfile.ZipFile('f.xlsx', 'w', zipfile.ZIP_DEFLATED) as archive:
          for name, text in parts.items(): archive.writestr(name, text)
      data = finish(open('f.xlsx', 'rb').read())
      open('f.xlsx', 'wb').write(data)
      """, in: folder)
    return try run("import person f.xlsx\nlist person where id > 3\ncancel")
  }

  @Test(arguments: [
    ("finish = lambda data: data[:len(data) // 2]", "may be cut off"),
    ("finish = lambda data: b'id,name\\n1,Ada\\n'", "is not an .xlsx workbook"),
    (
      "finish = lambda data: b'\\xd0\\xcf\\x11\\xe0' + data",
      "an .xls workbook, or one with a password"
    ),
    ("parts = {'content.xml': '<office/>'}", "is not an .xlsx workbook"),
    ("del parts[SHEET]", "it has no part xl/worksheets/sheet1.xml"),
    ("parts[SHEET] = parts[SHEET][:-30]", "is a damaged workbook"),
    ("finish = claiming(0xF0000000)", "unpacks past the limit of 1 GiB"),
    ("rows(' ' * 1000000); finish = claiming(2000)", "is a damaged workbook"),
    ("parts[SHEET] = '<!DOCTYPE a [<!ENTITY b \"c\">]><a>&b;</a>'", "declares a document type"),
    ("rows('<a>' * 1000)", "nested too deeply"),
    ("rows('<row x=\"' + 'y' * 9000000 + '\"/>')", "a tag is too long"),
    ("rows('<row r=\"2\"/>')", "out of order"),
    ("rows('<row r=\"99999999999999999999\"/>')", "out of order"),
    ("rows('<row><c r=\"ZZZZZZZZZZZZZZZZ5\"><v>1</v></c></row>')", "out of order"),
    ("rows('<row><c t=\"s\"><v>7</v></c></row>')", "refers to a text that is missing"),
    ("rows('<row><c><v>9</v></c><c s=\"4\"><v>1e300</v></c></row>')", "cell B5: name holds"),
  ])
  func isRefusedByName(python: String, message: String) throws {
    let result = try importing(python)
    #expect(result.status == 1 && result.errors.contains(message), "\(result)")
  }

  @Test(arguments: [
    (
      "strings('<si><t>no</t></si><si><r><t>A</t></r><r><t>da</t></r><rPh><t>x</t></rPh></si>'); rows('<row><c><v>4</v></c><c t=\"s\"><v>1</v></c></row>')",
      "Ada"
    ),
    (
      "rows('<x:row xmlns:x=\"y\"><x:c><x:v>4.0</x:v></x:c><x:c t=\"str\"><x:f>1</x:f><x:v>A_x0064_a</x:v></x:c></x:row>')",
      "Ada"
    ),
    ("rows('<row><c><v>4</v></c><c><f>1</f><v>0.30000000000000004</v></c></row>')", "0.3"),
    ("rows('<row><c><v>4</v></c><c s=\"999\"><v>19.989999999999998</v></c></row>')", "19.99"),
  ])
  func otherProgramsCellsAreRead(python: String, name: String) throws {
    let result = try importing(python)
    #expect(result.status == 0 && result.output.contains(" \(name)\ncancelled"), "\(result)")
  }

  @Test func whatNoCellHoldsIsRefusedAtTheExport() throws {
    let result = try run(
      "edit person 2\nset name := printf('%.*c', 32768, 'x')\nexport person long.xlsx")
    #expect(result.errors.contains("name in row 3 is longer than the 32767 characters"))
    #expect(!folder.contains("long.xlsx"))
  }

  @Test func theLibrariesAreOnlyLoadedForAWorkbook() throws {
    let process = try StetProcess(
      environment: ["XDG_STATE_HOME": folder.root], directory: folder.root)
    func hasLibrary() throws -> Bool {
      try StetProcess.run(
        ["-c", "grep -q 'libzip\\|libexpat' /proc/\(process.id)/maps"], program: "sh"
      ).status == 0
    }
    try process.pause(after: ["export person p.csv", "import person p.csv"])
    #expect(try !hasLibrary())
    try process.pause(after: ["import person good.xlsx"])
    #expect(try hasLibrary())
  }
}
