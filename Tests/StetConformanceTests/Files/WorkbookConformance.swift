import TestSupport
import Testing

/// Workbooks against openpyxl, which owes nothing to stet.
@Suite(.enabled(if: Openpyxl.isAvailable, "it needs python3-openpyxl")) struct WorkbookConformance {
  private static let schema: Setup = """
    CREATE TABLE t(id KEY, code TEXT, n BIGINT, price NUMERIC(8,2), ok BOOLEAN, day DATE, at TIMESTAMP);
    INSERT INTO t VALUES
      (1, '02134', 1234567890123456789, -12.5, true, '2026-03-04', '2026-03-04 14:30:15'),
      (2, '=1+1', -7, 3.25, false, '1899-12-31', '2026-03-05 00:00:00'),
      (3, ' <a> & _x0041_ ', NULL, NULL, NULL, NULL, NULL)
    """
  private static let header: String = "['id', 'code', 'n', 'price', 'ok', 'day', 'at']"

  @Test(arguments: Backend.engines)
  func anExportHasTypedCells(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    try bench.accept("export t t.xlsx where id < 3")
    let cells = try Openpyxl.run(
      """
      sheet = load_workbook('t.xlsx')['t']
      for row in sheet.iter_rows(min_row=2): print(*[f'{c.data_type}:{c.value}' for c in row], sep='|')
      """, in: bench.folder)
    #expect(
      cells == """
        n:1|s:02134|s:1234567890123456789|n:-12.5|b:True|d:2026-03-04 00:00:00|d:2026-03-04 14:30:15
        n:2|s:=1+1|n:-7|n:3.25|b:False|s:1899-12-31|d:2026-03-05 00:00:00

        """)
  }

  @Test(arguments: Backend.engines)
  func textThatAnEscapeWouldCompleteComesBackAsItWas(backend: Backend) throws {
    let bench = try Bench(
      backend, "CREATE TABLE t(id KEY, s TEXT); INSERT INTO t VALUES (1, '_x0041\u{1F}')")
    let before = try bench.contents()
    try bench.accept("export t t.xlsx", "delete t 1", "import t t.xlsx", "done")
    #expect(try bench.contents() == before)
  }

  @Test(arguments: Backend.engines)
  func onlyTheEditedCellsAreSaved(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    try bench.accept("export t t.xlsx where id < 3")
    try Openpyxl.run(
      """
      book = load_workbook('t.xlsx')
      book.active['B1'].value = 'Code'
      book.active['B2'].value = '2134'
      book.active['G3'].value = datetime(2026, 1, 2, 3, 4, 5)
      book.active.append([9, 90210, 1e3, 0.8, True, date(2026, 2, 28)])
      book.save('edited.xlsx')
      """, in: bench.folder)
    let others = "UPDATE t SET price = 9.75 WHERE id = 1;"
    try bench.application(others)
    let result = try bench.run("import t edited.xlsx", "resolve theirs", "done")
    #expect(result.errors == "")
    let sql = """
      UPDATE t SET code = '2134' WHERE id = 1; UPDATE t SET at = '2026-01-02 03:04:05' WHERE id = 2;
      INSERT INTO t VALUES (9, '90210', 1000, 0.8, true, '2026-02-28', NULL)
      """
    #expect(try bench.contents() == bench.contentsOfTwin(after: others + sql))
  }

  @Test(arguments: Backend.engines)
  func aWorkbookThatWasMadeFromCSVHasThatFormatsDamage(backend: Backend) throws {
    let bench = try Bench(
      backend,
      "CREATE TABLE t(id KEY, s TEXT); INSERT INTO t VALUES (1, 'Müller'), (2, '+49 30'), (3, '02134'), (4, 'a')"
    )
    try write(
      #"for row in [['id', 's'], [1, 'M\xc3\xbcller'], [2, "'+49 30"], [3, 2134], [4, "'+47"]]: sheet.append(row)"#,
      in: bench)
    try bench.accept("import t f.xlsx", "done")
    #expect(try bench.rows("SELECT s FROM t ORDER BY id") == ["Müller", "+49 30", "02134", "+47"])
  }

  @Test(arguments: Backend.engines)
  func textThatBecameADateOrAnAmountStaysAsItWas(backend: Backend) throws {
    let bench = try Bench(
      backend,
      "CREATE TABLE t(id KEY, s TEXT); INSERT INTO t VALUES (1, '1/2'), (2, 'March 2026'), (3, '$5'), (4, 'Jan 5')"
    )
    try write(
      "for row in [['id', 's'], [1, date(2026, 1, 2)], [2, date(2026, 3, 1)], [3, 5], [4, date(2026, 1, 6)]]: sheet.append(row)",
      in: bench)
    try bench.accept("import t f.xlsx", "done")
    #expect(
      try bench.rows("SELECT s FROM t ORDER BY id") == ["1/2", "March 2026", "$5", "2026-01-06"])
  }

  /// Each sets up `book` and its first `sheet`, and must give the same row.
  @Test(
    arguments: Backend.each(with: [
      ("sheet.append(['Prices']); sheet.append([]); fill(sheet); sheet.merge_cells('A1:G1')", ""),
      ("book.epoch = utils.datetime.CALENDAR_MAC_1904; fill(sheet)", ""),
      ("book.iso_dates = True; fill(sheet)", ""),
      (
        "fill(sheet); sheet.move_range('A1:G2', rows=3, cols=2); sheet['C900'].number_format = '@'",
        ""
      ),
      ("fill(sheet); sheet['B2'] = 42; sheet['B2'].number_format = '00000'", ""),
      ("fill(sheet); sheet['D2'].number_format = '0.0%'", ""),
      ("fill(book.create_sheet('Data'))", ""),
      ("sheet.append(['notes']); fill(book.create_sheet('T'))", ""),
      ("sheet.append(['notes']); fill(book.create_sheet('My data'))", "sheet \"my data\""),
      (
        "fill(sheet); lists = book.create_sheet(); lists.append([1]); lists.sheet_state = 'hidden'",
        ""
      ),
      ("fill(sheet); sheet['B1'] = 'Postal code'", "map \"Postal code\"=code"),
    ]))
  func workbooksAsPeopleMakeThem(backend: Backend, python: String, options: String) throws {
    let bench = try Bench(backend, Self.schema)
    try write(python, in: bench)
    try bench.accept("import t f.xlsx \(options)", "done")
    let sql =
      "INSERT INTO t VALUES (7, '00042', 5, 1.25, false, '2026-03-04', '2026-03-04 14:30:15')"
    #expect(try bench.contents() == bench.contentsOfTwin(after: sql))
  }

  @Test(
    arguments: Backend.each(with: [
      ("fill(sheet); sheet['C2'] = 'many'", "f.xlsx sheet Sheet, cell C2: n takes a number"),
      ("fill(sheet); sheet['C2'] = '#N/A'", "cell C2: n holds the spreadsheet's error"),
      (
        "fill(sheet); sheet['D2'] = '=C2*2'",
        "cell D2: price holds a formula that was never worked out"
      ),
      (
        "fill(sheet); sheet['B2'] = 4111111111111110",
        "cell B2: 4.11111111111111E+15 in code looks like a long number"
      ),
      ("fill(sheet); sheet['F2'].value = 60", "cell F2: day holds \"60\" formatted as a date"),
      ("fill(sheet); sheet['F2'] = 46085; sheet['F2'].number_format = 'General'", "cell F2: "),
      ("fill(sheet); sheet['B2'] = 'NULL'", "cell B2: NULL in code could be NULL"),
      ("fill(sheet); sheet['J2'] = 'x'", "row 2: column J has no name"),
      ("fill(sheet); sheet.append([7])", "row 3: the key 7 is also in row 2"),
      (
        "fill(sheet); fill(book.create_sheet('More'))",
        "has data in several sheets: Sheet, More; choose one with sheet NAME"
      ),
      (
        "fill(sheet); sheet.append([8]); sheet.merge_cells('B2:B3')",
        "row 2: the cells B2:B3 are merged"
      ),
      ("fill(sheet); sheet['C3'] = '=SUM(C2:C2)'", "cell C3: n holds the total of its column"),
      ("pass", "the file is empty"),
    ]))
  func oneBadCellStagesNothing(backend: Backend, python: String, message: String) throws {
    let bench = try Bench(backend, Self.schema)
    try write(python, in: bench)
    let errors = try bench.refuse("import t f.xlsx", "done")
    #expect(errors.contains(message))
  }

  private func write(_ python: String, in bench: Bench) throws {
    try Openpyxl.run(
      """
      def fill(sheet):
          sheet.append(\(Self.header))
          sheet.append([7, '00042', 5, 1.25, False, date(2026, 3, 4), datetime(2026, 3, 4, 14, 30, 15)])
      book = Workbook()
      sheet = book.active
      \(python)
      book.save('f.xlsx')
      """, in: bench.folder)
  }
}
