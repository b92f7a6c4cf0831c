internal import StetDrafts

/// A record as it was, and as it is being edited. It is a pure value, and needs no database.
///
/// The model's properties are the editor's own, so `$editor.name` is a SwiftUI binding. There is no reset:
/// each edit makes a new editor, and cancelling drops it. ``Sandbox/apply(_:)`` stages what has changed.
@dynamicMemberLookup
public struct Editor<Subject: Model>: Sendable {
  /// The record as it was when the editor was made.
  public let baseline: Subject

  /// The record with the edits so far. It may be invalid for a while.
  public var value: Subject {
    didSet { edits.append(.random(in: 0 ... .max)) }
  }

  /// Names each edit, so that a sandbox can tell a later state of an editor that it has applied from a
  /// copy that went another way.
  private(set) var edits: [UInt64] = []
  /// The row that the baseline was read from, with the columns that the model leaves out.
  let source: SourceRow?

  /// An editor with no changes yet.
  public init(_ baseline: Subject) {
    self.init(baseline, source: nil)
  }

  init(_ baseline: Subject, source: SourceRow?) {
    (self.baseline, value, self.source) = (baseline, baseline, source)
  }

  /// Whether any property differs from the baseline.
  public var hasChanges: Bool {
    guard !edits.isEmpty else { return false }
    // What cannot be encoded counts as a change, so that applying it says what is wrong.
    return (try? Snapshot(value).entries(differingFrom: Snapshot(baseline)).isEmpty) != true
  }

  /// The model's rules that the value breaks. The database's own are judged in a sandbox.
  public var violations: [RuleViolation] {
    Subject.rules.compactMap { $0.violation(by: value, key: nil) }
  }

  /// Whether it has changes and breaks no rule.
  public var canSave: Bool { hasChanges && violations.isEmpty }

  /// A property of ``value``.
  public subscript<Value>(dynamicMember property: WritableKeyPath<Subject, Value>) -> Value {
    get { value[keyPath: property] }
    set { value[keyPath: property] = newValue }
  }

  /// A property of ``value`` that cannot be set.
  public subscript<Value>(dynamicMember property: KeyPath<Subject, Value>) -> Value {
    value[keyPath: property]
  }
}

/// A row as an editor first saw it.
struct SourceRow: Sendable {
  let row: Row
  let key: RawKey
  /// That of its table, by which the record's layout is known to be still the same.
  let definition: String
  let tree: UInt64
}
