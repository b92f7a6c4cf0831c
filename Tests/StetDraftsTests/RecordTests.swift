import StetDrafts
import Testing

struct RecordTests {
  let values: [Value] = [
    .null, .integer(0), .integer(.min), .integer(1 << 31), .real(-0.0), .real(.infinity),
    .text([]), .text([0xC3, 0x28, 0]), .blob([]), .blob(Array(repeating: 7, count: 300)),
  ]

  @Test func keepsEveryStorageClass() {
    #expect(Record(values).values == values)
  }

  @Test func settingChangesOneColumn() {
    for column in values.indices {
      let changed = Record(values).setting(column, to: Value("other"))
      #expect(changed[column] == Value("other"))
      #expect(changed.columns(differingFrom: Record(values)) == [column])
    }
  }

  @Test func comparesTextAsBytesAndNumbersByStorageClass() {
    #expect(Value("\u{E9}") != Value("e\u{301}"))
    #expect(Record([.integer(1)]) != Record([.real(1)]))
    #expect(Record([.text([1])]) != Record([.blob([1])]))
  }

  @Test func refusesBytesThatEndInsideAValue() {
    let bytes = Record([Value("abc")]).bytes
    #expect(Record(packed: bytes) == Record([Value("abc")]))
    for length in 1..<bytes.count { #expect(Record(packed: Array(bytes[..<length])) == nil) }
  }
}
