import TestSupport
import Testing

/// `list`, `count`, `show`, `find` and `links`.
@Suite struct FindingConformance {
  @Test(
    arguments: Backend.each(with: [
      ("list customer (name, ID) limit 1", "name  id\nAda    1\n"),
      ("list customer(name) where id = 3", "name\nCy\n"),
      ("use tag\nlist (word) order by word limit 1", "word\nlate\n"),
      ("list orders (id) of customer 1 order by total desc", "id\n11\n10\n"),
      ("use customer\nlist orders of 1 (id) where total < 10", "id\n10\n"),
      ("list tag (word) of customer 1", "word\nnew\npaid\n"),
      ("list customer (id) of tag 2 limit 1", "id\n 1\n"),
      ("list remark (body) of line 10,2", "body\nrusty\n"),
      ("count orders of customer 3", "0\n"), ("count tag of customer 1 where word <> 'new'", "1\n"),
      ("declare visit.customer references customer\ncount visit of customer 1", "1\n"),
      ("show tag where id > 1", "id    2\nword  paid\n\nid    3\nword  late\n"),
      ("show tag where 1 = 0", "no rows\n"),
      (
        "links customer 1",
        "table     field     count\ncustomer  referrer      1\norders    customer      2\ntagging   customer      2\n"
      ),
      ("links customer 3", "nothing refers to it\n"),
      ("find ADA", "customer 1 name: Ada\ncustomer 1 email: ada@example.org\nvisit 1 page: /ada\n"),
      ("find éMILE", "customer 2 name: Émile\n"), ("find ada in visit", "visit 1 page: /ada\n"),
      ("find 3.25", "orders 12 total: 3.25\n"), ("find %", "no field holds that\n"),
      ("find 'nail in it'", "no field holds that\n"),
      ("count customer where name regexp '^.mile$'", "1\n"),
      ("count customer where email not regexp '[[:digit:]]'", "1\n"),
    ]))
  func looksUp(backend: Backend, script: String, output: String) throws {
    #expect(try Bench(backend, .shop()).accept(script) == output)
  }

  @Test(
    arguments: Backend.each(with: [
      ("list customer (nme)", "did you mean name?"), ("count customer (email)", "takes no fields"),
      ("list customer (id, id)", "twice"),
      ("list visit of customer 1", "declare adds a reference"),
      ("list orders of customer 9", "there is no customer 9"),
      ("find", "the text is missing"), ("find ada in visits", "did you mean visit?"),
      ("links", "no record is selected"),
      ("log nothing", "there is no table"),
    ]))
  func refuses(backend: Backend, line: String, advice: String) throws {
    #expect(try Bench(backend, .shop()).refuse(line).contains(advice))
  }

  @Test(arguments: Backend.engines)
  func seesPendingRows(backend: Backend) throws {
    let shop = try Bench(backend, .shop())
    let start =
      "edit\nadd customer name=Zed\nadd orders customer=new1 total=1\nadd tagging customer=new1 tag=3\ndelete orders 12\n"
    for (line, ending) in [
      ("list orders (total) of customer new1", "+     1\n"),
      ("count orders of customer 2", "\n0\n"),
      ("list customer (name) of tag 3", "+ Zed\n"), ("find zed", "customer new1 name: Zed\n"),
      ("links customer new1", "orders   customer      1\ntagging  customer      1\n"),
      ("count customer where name regexp '^Z'", "\n1\n"),
    ] {
      #expect(try shop.accept(start + line, "cancel").contains(ending), "\(line)")
    }
  }

  @Test(arguments: Backend.engines)
  func printsTheAgreedJSON(backend: Backend) throws {
    #expect(
      try Bench(backend, .shop()).accept(
        "find rusty", "find nothing", "links line 10,2", "links tag 3", "list tag (word) limit 1",
        flags: ["--json"])
          == """
          {"table":"remark","key":"1","field":"body","value":"rusty"}
          {"table":"remark","field":"orders, n","count":1}
          {"word":"new"}

          """)
  }

  @Test(arguments: Backend.engines)
  func exportsChosenFieldsThatImportAsNoChange(backend: Backend) throws {
    let shop = try Bench(backend, .shop())
    let path = shop.folder.path("(1).csv")
    #expect(
      try shop.accept("export orders (id, total) \(path) where id > 10", "import orders \(path)")
        .hasSuffix("2 unchanged\n"))
    #expect(try shop.folder.read("(1).csv") == "id,total\n11,20\n12,3.25\n")
  }

  @Test(arguments: Backend.engines)
  func listsTheSavesOfOneTable(backend: Backend) throws {
    let shop = try Bench(backend, .shop())
    try shop.accept("add tag word=a", "add visit page=b", "delete tag 4")
    #expect(
      try shop.accept("log tag").split(separator: "\n").map { $0.drop { $0 == " " }.prefix(1) } == [
        "s", "1", "3",
      ])
    #expect(try shop.accept("log line") == "no save has changed that table\n")
  }
}
