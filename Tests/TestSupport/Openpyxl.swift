/// An independent reader and writer of workbooks, from Debian's `python3-openpyxl`.
package enum Openpyxl {
  /// Another Python on the path would not see Debian's packages.
  private static let python: String = "/usr/bin/python3"

  package static let isAvailable: Bool =
    (try? StetProcess.run(["-c", "import openpyxl"], program: python).status) == 0

  /// Runs Python that has the usual names of `openpyxl`, `datetime` and `zipfile`, and returns what it prints.
  @discardableResult
  package static func run(_ code: String, in folder: TemporaryFolder) throws -> String {
    let script =
      "from openpyxl import Workbook, load_workbook, utils\nfrom datetime import date, datetime\nimport zipfile\n"
      + code
    let result = try StetProcess.run(["-c", script], directory: folder.root, program: python)
    guard result.status == 0 else { throw ProcessFailure(description: result.errors) }
    return result.output
  }
}
