import StetValues

/// One step of a plan, from the text of `EXPLAIN (VERBOSE, FORMAT JSON)`.
struct PlanNode {
  /// Such as `Seq Scan` or `Hash Join`.
  private(set) var kind: String = ""
  /// What it is to the step above: `Outer`, `Inner`, `SubPlan` and so on.
  private(set) var role: String = ""
  /// These three are set where it scans a table. No two scans of a plan have the same alias.
  private(set) var schema: String?
  private(set) var table: String?
  private(set) var alias: String?
  /// The expressions that it hands to the step above.
  private(set) var outputs: [String] = []
  /// All else that it says: conditions, sort keys, a function's arguments.
  private(set) var details: [String] = []
  private(set) var children: [PlanNode] = []

  /// Nil unless the text is a plan.
  init?(explaining text: [UInt8]) {
    guard let document = JSONDocument(text), let statement = document.members(of: 0).first,
      let plan = document.members(of: statement.value).first(where: {
        document.name(of: $0) == "Plan"
      })
    else { return nil }
    self.init(at: plan.value, in: document)
  }

  private init(at node: Int, in document: JSONDocument) {
    for member in document.members(of: node) {
      let name = document.name(of: member)
      guard name != "Plans" else {
        children = document.members(of: member.value).map { PlanNode(at: $0.value, in: document) }
        continue
      }
      let texts = document.strings(within: member.value)
      switch name {
      case "Node Type": kind = texts.first ?? ""
      case "Parent Relationship": role = texts.first ?? ""
      case "Schema": schema = texts.first
      case "Relation Name": table = texts.first
      case "Alias": alias = texts.first
      case "Output": outputs = texts
      default: details += texts
      }
    }
  }
}

extension JSONDocument {
  fileprivate func name(of member: Member) -> String? { member.name.flatMap(string) }

  /// The value if it is a string, and else all those inside it.
  fileprivate func strings(within node: Int) -> [String] {
    (node...node + nodes[node].descendants).compactMap(string)
  }

  private func string(at node: Int) -> String? {
    nodes[node].kind == .string ? String(decoding: content(of: node), as: UTF8.self) : nil
  }
}
