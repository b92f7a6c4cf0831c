import CStetEditLine
import StetDrafts

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// The one owner of libedit's handles.
final class EditLineHandle {
  /// Stands before and after each escape sequence in a prompt, which takes up no room.
  static let invisibleMark: String = "\u{1}"
  /// Makes the next character text, whatever key it is.
  static let quoteKey: Unicode.Scalar = "\u{16}"

  /// Gives the next character, or nil to give up the line.
  var nextCharacter: () -> Unicode.Scalar? = { nil }
  /// Answers Tab, and returns false to ring the bell.
  var complete: () -> Bool = { false }

  private let history: OpaquePointer?
  private var editor: OpaquePointer?
  private var prompt: UnsafeMutablePointer<CChar>?

  init(historyCapacity: Int) throws {
    guard stet_libedit() != nil else { throw Refusal(.noLineEditing) }
    // In any other locale libedit drops what is not ASCII.
    setlocale(LC_CTYPE, Platform.utf8Locale)
    history = stet_history_init(Int32(historyCapacity))
    editor = stet_el_init("stet", Screen.descriptor, Unmanaged.passUnretained(self).toOpaque())
    guard editor != nil, history != nil else {
      throw Refusal(.noLineEditing)
    }
    stet_el_set_history(editor, history)
    stet_el_set_prompt(editor, { EditLineHandle.owner(of: $0).prompt }, 1)
    stet_el_set_reader(editor) { editor, character in
      guard let scalar = EditLineHandle.owner(of: editor).nextCharacter() else { return 0 }
      character?.pointee = wchar_t(scalar.value)
      return 1
    }
    stet_el_add_function(editor, "stet-complete") { editor, _ in
      UInt8(EditLineHandle.owner(of: editor).complete() ? CC_REFRESH : CC_REFRESH_BEEP)
    }
    bindKeys()
  }

  deinit {
    if editor != nil { stet_el_end(editor) }
    if history != nil { stet_history_end(history) }
    free(prompt)
  }

  /// False where `~/.editrc` says `edit off`, and inside Emacs.
  var isEditing: Bool { stet_el_is_editing(editor) != 0 }

  var textBeforeCursor: String {
    guard let line = stet_el_wline(editor)?.pointee, let start = line.buffer else { return "" }
    return Self.text(start, count: line.cursor - start)
  }

  /// Returns nil if the line was given up, or at Ctrl-D.
  func readLine(prompt text: String) -> String? {
    free(prompt)
    prompt = strdup(text)
    var count: Int32 = 0
    guard let characters = stet_el_wgets(editor, &count), count > 0 else { return nil }
    let last = characters[Int(count) - 1]
    return Self.text(characters, count: Int(count) - (last == 10 || last == 13 ? 1 : 0))
  }

  /// Returns false if the line repeats the one before it.
  @discardableResult
  func addToHistory(_ line: String) -> Bool {
    stet_history_enter(history, line) > 0
  }

  func clearHistory() { stet_history_clear(history) }

  func replaceBeforeCursor(_ old: String, with new: String) {
    stet_el_deletestr(editor, Int32(old.unicodeScalars.count))
    stet_el_insertstr(editor, new)
  }

  func setRaw(_ isRaw: Bool) {
    stet_el_set_raw(editor, isRaw ? 1 : 0)
  }

  func takeInNewSize() {
    stet_el_resize(editor)
  }

  /// Draws prompt and line again, from the start of the cursor's row.
  func drawAfresh() {
    stet_el_draw_afresh(editor)
    fflush(nil)
  }

  private func bindKeys() {
    stet_el_use_emacs_keys(editor)
    stet_el_bind(editor, "^W", "ed-delete-prev-word")
    stet_el_source(editor, nil)
    // These come last, because `bind -e` and `bind -v` in `~/.editrc` reset every key.
    for action in KeySequence.Action.allCases {
      stet_el_bind(editor, "\\" + String(action.rawValue, radix: 8), action.function)
    }
    stet_el_bind(editor, "^I", "stet-complete")
    stet_el_bind(editor, "^R", "em-inc-search-prev")
    stet_el_bind(editor, "^V", "ed-quoted-insert")
  }

  private static func owner(of editor: OpaquePointer?) -> EditLineHandle {
    Unmanaged.fromOpaque(stet_el_owner(editor)).takeUnretainedValue()
  }

  private static func text(_ start: UnsafePointer<wchar_t>, count: Int) -> String {
    let characters = UnsafeBufferPointer(start: start, count: count)
    return String(decoding: characters.map { UInt32(truncatingIfNeeded: $0) }, as: UTF32.self)
  }
}
