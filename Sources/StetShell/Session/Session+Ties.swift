import StetDrafts
import StetEngine
import StetStore
import StetValues

/// Why `erase` and `merge` have come to a row, and who else it belongs to.
extension Session {
  /// "roles: 1 row reached from users, through the field granter_id".
  func printSummary(of ties: [Tie]) throws {
    for tie in ties.sorted(by: { $0.table.name < $1.table.name }) {
      let count = tie.changes.count
      let members: JSON.Members = [
        ("table", JSON(tie.table.name)), ("parent", JSON(tie.parent.name)),
        ("field", JSON(tie.fields)), (tie.kind == .reason ? "reached" : "shared", JSON(count)),
      ]
      guard tie.kind == .otherOwner else {
        try say(
          "\(tie.table.name): \(counted(count, "row")) reached from \(tie.parent.name), through the field \(tie.fields)",
          members)
        continue
      }
      let ownerCount = Set(tie.changes.map(tie.parentKey)).count
      let owners =
        ownerCount == 1
        ? "\(parent(of: tie.changes[0], by: tie)), which stays"
        : "\(ownerCount) rows of \(tie.parent.name), which stay"
      // One of the kind that is being erased is most likely somebody else.
      let isPeer = ties.contains { $0.kind == .reason && $0.parent === tie.parent }
      try say(
        "\(tie.table.name): \(counted(count, "row")) also \(count == 1 ? "belongs" : "belong"), through \(tie.fields), to \(owners)",
        style: isPeer ? .warning : .plain, members)
    }
  }

  /// For each row, such as "reached from users 3 by granter_id".
  func remarks(on ties: [Tie]) -> [RowAddress: [String]] {
    var remarks: [RowAddress: [String]] = [:]
    for tie in ties {
      let (verb, fields) = (tie.kind == .reason ? "reached from" : "also belongs to", tie.fields)
      for change in tie.changes {
        remarks[change.address, default: []].append(
          "\(verb) \(parent(of: change, by: tie)) by \(fields)")
      }
    }
    return remarks
  }

  private func parent(of change: RowChange, by tie: Tie) -> String {
    let parts = zip(tie.key.childColumns, tie.parentKey(of: change)).map { column, value in
      ValueText.text(value, as: tie.table.field(at: column)?.form ?? .untyped)
    }
    return "\(Spelling.name(tie.parent.name)) \(parts.joined(separator: ","))"
  }
}
