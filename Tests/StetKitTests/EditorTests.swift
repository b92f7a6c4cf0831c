import Foundation
import StetKit
import Testing

/// No database is opened here.
struct EditorTests {
  private struct Profile: Model {
    enum Only: String, Codable {
      case one
    }

    static let table: String = "profile"
    static let rules: [Rule<Profile>] = [
      Rule(\.tags.count, "at most two") { $0 <= 2 },
      Rule(\.name, "must not be empty") { !$0.isEmpty },
      Rule(\.initial, "must not be x") { $0 != "x" },
    ]

    var kind: Only = .one
    var name: String = "Zoë"
    var tags: [String] = []
    var groups: Set<Int> = []
    var score: Double? = .nan
    var initial: Character? { name.first }
  }

  @Test func itHasChangesOnlyWhileItDiffersFromItsBaseline() {
    var editor = Editor(Profile())
    #expect(!editor.hasChanges && !editor.canSave)
    editor.name = "Al"
    #expect(editor.hasChanges && editor.canSave && editor.baseline.name == "Zoë")
    editor.name = "Zoë"
    #expect(!editor.hasChanges)
    editor.score = nil
    #expect(editor.hasChanges)
  }

  @Test func anotherSpellingOfTextIsAChangeAndAnotherOrderOfASetIsNot() {
    var editor = Editor(Profile(tags: ["é"], groups: Set(0..<50)))
    editor.groups.formUnion(50..<5000)
    editor.groups.subtract(50..<5000)
    #expect(!editor.hasChanges)
    editor.tags = ["e\u{301}"]
    #expect(editor.hasChanges)
    editor = Editor(Profile())
    editor.name = "Zoe\u{308}"
    #expect(editor.hasChanges)
  }

  @Test func violationsNameTheStoredPropertyThatARuleStartsFrom() {
    var editor = Editor(Profile())
    (editor.name, editor.tags) = ("", ["a", "b", "c"])
    #expect(editor.violations.map(\.field) == ["tags", "name"] && !editor.canSave)
    (editor.name, editor.tags) = ("x", [])
    #expect(editor.violations.map(\.description) == ["profile: must not be x"])
  }

  @Test func aCopyIsIndependentAndCrossesActors() async {
    let original = Editor(Profile())
    let name: WritableKeyPath<Editor<Profile>, String> & Sendable = \.name
    let edited = await Task.detached {
      var copy = original
      copy[keyPath: name] = "Bo"
      return copy
    }.value
    #expect(edited.value.name == "Bo" && edited.initial == "B" && !original.hasChanges)
  }

  @Test func aKeyIsItsValueInJSON() throws {
    let uuid = UUID()
    let keys: [Key<Part>] = [Key(7), Key("07"), Key(uuid), Key(1, "en")]
    let json = try JSONEncoder().encode(keys)
    #expect(String(decoding: json, as: UTF8.self) == #"[7,"07","\#(uuid)",[1,"en"]]"#)
    #expect(try JSONDecoder().decode([Key<Part>].self, from: json) == keys && Set(keys).count == 4)
    #expect(Set([Key<Part>(uuid), Key(uuid.uuidString.lowercased()), Key(7), Key("7")]).count == 2)
    #expect(keys[0].integer == 7 && keys[1].string == "07" && keys[2].uuid == uuid)
  }
}
