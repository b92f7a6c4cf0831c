import StetDrafts
import StetValues

/// A JSON text with one member set. Every other byte stays as it was.
struct MemberEdit {
  /// Nil if the member is new.
  private(set) var old: String?
  private(set) var text: [UInt8]

  /// `value` is JSON. `field` only serves to word an error.
  init(setting path: MemberPath, to value: [UInt8], in document: JSONDocument, of field: String)
    throws
  {
    text = document.text
    var node = 0
    for (depth, step) in path.steps.enumerated() {
      let parent = field + MemberPath(steps: Array(path.steps[..<depth])).description
      guard let next = try Self.member(step, of: node, in: document, at: parent) else {
        let layout = JSONLayout(of: document)
        let inner = try Self.nesting(value, in: path, from: depth + 1, of: field, layout: layout)
        add(Self.label(for: step, layout: layout) + inner, to: node, in: document)
        return
      }
      node = next
    }
    old = document.brief(node)
    // A string that only has other escapes is no change.
    if let new = JSONDocument(value), new.nodes[0].kind == .string,
      document.nodes[node].kind == .string,
      new.content(of: 0) == document.content(of: node)
    {
      return
    }
    text.replaceSubrange(document.nodes[node].range, with: value)
  }

  /// Nil if it is not there, but can be added.
  static func member(
    _ step: MemberPath.Step, of node: Int, in document: JSONDocument, at parent: String
  ) throws -> Int? {
    let members = document.members(of: node)
    switch (step, document.nodes[node].kind) {
    case (.index(let index), .array):
      guard index <= members.count else {
        throw Refusal(.pastTheEnd(path: parent, count: members.count))
      }
      return members.dropFirst(index).first?.value
    case (.name(let name), .object):
      let named = members.filter { $0.name.map(document.content) == name }
      guard named.count < 2 else {
        throw Refusal(.repeatedName(path: parent + MemberPath(steps: [step]).description))
      }
      return named.first?.value
    default:
      let wantsArray = if case .index = step { true } else { false }
      throw Refusal(
        .notAContainer(
          path: parent, value: DisplayWidth.shortened(document.brief(node), to: 40),
          wantsArray: wantsArray))
    }
  }

  private static func label(for step: MemberPath.Step, layout: JSONLayout) -> [UInt8] {
    guard case .name(let name) = step else { return [] }
    var label: [UInt8] = []
    JSONText.append(string: String(decoding: name, as: UTF8.self), to: &label)
    return label + ":".utf8 + layout.afterColon
  }

  /// The containers that are missing on the way to a value.
  private static func nesting(
    _ value: [UInt8], in path: MemberPath, from depth: Int, of field: String, layout: JSONLayout
  ) throws -> [UInt8] {
    guard depth < path.steps.count else { return value }
    let inner = try nesting(value, in: path, from: depth + 1, of: field, layout: layout)
    guard case .index(let index) = path.steps[depth] else {
      return "{".utf8 + label(for: path.steps[depth], layout: layout) + inner + "}".utf8
    }
    guard index == 0 else {
      throw Refusal(
        .pastTheEnd(
          path: field + MemberPath(steps: Array(path.steps[..<depth])).description, count: 0))
    }
    return "[".utf8 + inner + "]".utf8
  }

  /// After the last member, and spaced like it.
  private mutating func add(_ member: [UInt8], to node: Int, in document: JSONDocument) {
    let members = document.members(of: node)
    guard let last = members.last else {
      return text.insert(contentsOf: member, at: document.nodes[node].range.lowerBound + 1)
    }
    var gap = document.gap(before: last.name ?? last.value)
    if members.count == 1 && gap.isEmpty { gap = JSONLayout(of: document).afterColon }
    text.insert(
      contentsOf: ",".utf8 + gap + member, at: document.nodes[last.value].range.upperBound)
  }
}
