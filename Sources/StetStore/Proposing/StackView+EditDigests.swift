import StetDrafts
import StetEngine

extension StackView {
  /// One for each row that the top draft's commands add or delete, and for each field that they change.
  /// A draft that has all of another's, and no more, does the same. Cascades and generated fields follow.
  func digestsOfEdits() throws -> Set<Int64> {
    var digests: Set<Int64> = []
    let edits = stack.top.commands.joined().filter { !$0.origin.isCascade }
    for edit in edits.netted where edit.isChange {
      let table = try catalog.stored(edit.address.table)
      let row = [Value(table.lastingName), edit.address.id.packed]
      let given = { (columns: [Int]) in columns.filter { table.columns[$0].generator == nil } }
      guard let current = edit.current, !edit.isInsert else {
        let values = edit.current?.projected(onto: given(Array(table.columns.indices)))
        digests.insert(Record(row + (values?.exactValues ?? [])).digest)
        continue
      }
      for column in given(edit.changedColumns.ascending) {
        digests.insert(Record(row + [Value(table.columns[column].name), current[column]]).digest)
      }
    }
    return digests
  }
}
