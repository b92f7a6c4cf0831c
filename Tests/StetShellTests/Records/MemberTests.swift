import TestSupport
import Testing

/// `set FIELD.PATH` and `editor FIELD`.
struct MemberTests {
  private func result(of line: String, on value: String, type: String = "TEXT", editor: String = "")
    throws -> String
  {
    let bench = try Workbench(
      "CREATE TABLE t(id INTEGER PRIMARY KEY, v \(type), \"v.w\" TEXT); INSERT INTO t VALUES (1, \(value), '[]')"
    )
    let result = try bench.attempt("edit 1\n\(line)\ndone", editor: editor)
    return try result.status == 0
      ? bench.database.rows("SELECT iif(typeof(v) = 'blob', hex(v), v) FROM t")[0] : result.errors
  }

  @Test(arguments: [
    (
      #"{"a": {"b" :1}, "z":1.10, "n":12345678901234567890123}"#, "v.a.b 14",
      #"{"a": {"b" :14}, "z":1.10, "n":12345678901234567890123}"#
    ),
    (#"["a","b"]"#, "v[0] leek soup", #"["leek soup","b"]"#),
    (#"["a", "b"]"#, "V[2] = 007", #"["a", "b", "007"]"#),
    (#"{"caf\u00e9":1}"#, #"v.café "2""#, #"{"caf\u00e9":"2"}"#),
    (#"{"a":1}"#, #"v."b.c".d[0]=null"#, #"{"a":1,"b.c":{"d":[null]}}"#),
    (
      "{\n\t\"a\": 1\n}\n", #"v["b"] say "hi"\"#,
      "{\n\t\"a\": 1,\n\t\"b\": \"say \\\"hi\\\"\\\\\"\n}\n"
    ),
    ("{}", "v.0 [1, 2]", #"{"0":[1, 2]}"#), (#"{"a":"\u0041"}"#, "v.a A", #"{"a":"\u0041"}"#),
    ("{}", "v.w[0] 1", "{}"),
  ])
  func setsOneMemberAndKeepsEveryOtherByte(stored: String, words: String, wanted: String) throws {
    #expect(try result(of: "set " + words, on: "'\(stored)'") == wanted)
  }

  @Test(arguments: [
    ("'plain'", "v.a 1", "no JSON object"), ("NULL", "v.a 1", "no JSON object"),
    ("'[1]'", "v[2] 1", "v[1] adds one"), ("'[1]'", "v.a 1", "no object"),
    (#"'{"a":1}'"#, "v.a.b 1", "v.a is 1"), (#"'{"a":1,"a":2}'"#, "v.a 3", "twice"),
    ("'[1]'", "v[-1] 1", "cannot read the path"),
    ("'[1]'", "v[0 1", "cannot read the path"), ("'{}'", "v. 1", "cannot read the path"),
    ("'{}'", "v.a", "missing"), ("'{}'", "v.a := 1", "json_set"),
    ("'{}'", "x.a 1", "no field x.a"),
  ])
  func refuses(stored: String, words: String, advice: String) throws {
    #expect(try result(of: "set " + words, on: stored).contains(advice))
  }

  @Test func keepsTheColumnsStorage() throws {
    #expect(try result(of: "set v.a 2", on: "NULL", type: "JSON") == #"{"a":2}"#)
    #expect(try result(of: "set v.a 2", on: "x'4C17611331'", type: "JSONB") == "4C17611332")
  }

  @Test(arguments: [
    (#"'{"a":[1,2.50],"b":{}}'"#, "s/^    1,/    7,/", #"{"a":[7,2.50],"b":{}}"#),
    (#"'{"a": [1, "\u00e9"]}'"#, "s/1,/7, 8,/", #"{"a": [7, 8, "\u00e9"]}"#),
    (
      "'{\r\n    \"a\": [\r\n        1\r\n    ]\r\n}\r\n'", "s/1/1,2/",
      "{\r\n    \"a\": [\r\n        1,\r\n        2\r\n    ]\r\n}\r\n"
    ),
    ("'{\n \"a\": [1, 2]\n}'", "s/1/7/", "{\n \"a\": [7, 2]\n}"),
    (#"'{"a" : 1 }'"#, "s/  */ /", #"{"a" : 1 }"#),
    ("' two\n\"lines\" '", "s/two/2/; $a\\", " 2\n\"lines\" "),
    ("'end\n'", "s/end/null/", "null\n"), ("'same'", "$a\\", "same"),
    ("NULL", "", "NULL"), ("x'00FF0A'", "s/\\xFF/A/", "00410A"),
  ])
  func editsOneFieldAsAFile(stored: String, script: String, wanted: String) throws {
    #expect(try result(of: "editor v", on: stored, editor: "LC_ALL=C sed -i '\(script)'") == wanted)
  }

  @Test func keepsBrokenJSONForAnotherTry() throws {
    let errors = try result(of: "editor v", on: #"'{"a":1}'"#, editor: "sed -i 's/1/1,/'")
    #expect(errors.contains("takes JSON") && errors.contains("value.json"))
    for type in ["INTEGER", "", "STRING"] {
      #expect(try result(of: "editor v", on: "5", type: type, editor: "sed -i s/5/6/") == "6")
    }
  }
}
