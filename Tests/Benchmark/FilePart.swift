import Foundation

extension Workbench {
  /// A workbook beside the same rows as CSV.
  func compareFormats() throws {
    heading("100000 rows", "Workbook", "CSV", "Ratio", "Peak memory", "Memory against CSV")
    let rows = 100_000
    try prepare(.importing(rows))
    try reset(to: original())
    try run(
      [stet, database], input: "import rows.csv\ndone\nexport! own.xlsx where id > 1000000\n")
    // Unlike stet, most programs give each cell its address.
    let resaving = "import openpyxl; openpyxl.load_workbook('own.xlsx').save('other.xlsx')"
    try run(["/usr/bin/python3", "-c", resaving], input: "")
    try run(["rm", "-r", "stet/exports"], input: "")
    let jobs: [(name: String, workbook: Job, csv: Job)] = [
      ("export", .exporting(rows, to: "out.xlsx"), .exporting(rows, to: "out.csv")),
      ("import and done, as stet wrote it", .importing(rows, from: "own.xlsx"), .importing(rows)),
      ("The same, as openpyxl wrote it", .importing(rows, from: "other.xlsx"), .importing(rows)),
    ]
    for (name, workbook, csv) in jobs {
      let pairs = try (0..<11).map { _ in
        (stet: try time(workbook, withStet: true), other: try time(csv, withStet: true))
      }
      let peak = try memory(workbook)
      row(name, pairs, memory: peak, more: ratio(peak / (try memory(csv))))
      try run(["rm", "-rf", "stet/exports"], input: "")
    }
  }
}
