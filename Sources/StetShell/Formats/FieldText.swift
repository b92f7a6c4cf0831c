import StetDrafts
import StetValues

/// One field as a file for a person to edit: text and blobs as they are, JSON laid out, all else as shown.
struct FieldText {
  let text: [UInt8]
  private let field: Field
  private let value: Value
  private let document: JSONDocument?
  /// Nil where the file has the JSON as it is stored: laid out by hand, in a way that no rule repeats.
  private var storedLayout: JSONLayout?

  /// Whether the file has the value's own bytes, and not its shown form.
  private var isVerbatim: Bool = true

  init(_ field: Field, of row: Row) {
    (self.field, value) = (field, row.record[field.column])
    document = JSONDocument(in: value, as: field.form)
    if let document {
      let layout = JSONLayout(of: document)
      storedLayout =
        layout.isOnOneLine || layout.text(of: 0, in: document)[...] == document[0] ? layout : nil
      text =
        storedLayout == nil ? document.text : JSONLayout.forPeople.text(of: 0, in: document) + [10]
      return
    }
    switch value {
    case .text(let bytes) where field.isFreeText,
      .blob(let bytes) where field.isFreeText && !field.holdsJSON:
      text = bytes
    case .null: (text, isVerbatim) = ([], field.isFreeText)
    default: (text, isVerbatim) = (Array(ValueText.text(value, as: field.form).utf8) + [10], false)
    }
  }

  var fileName: String { document == nil && !field.holdsJSON ? "value.txt" : "value.json" }

  /// Nil for no change. `read` gives the value of what is typed as for `set`.
  func value(in file: [UInt8], read: ([UInt8]) throws -> Value) throws -> Value? {
    var edited = file
    if case .blob = value, document == nil, isVerbatim {
      return edited == text ? nil : .blob(edited)
    }
    // Editors add these unasked.
    if edited.starts(with: "\u{FEFF}".utf8) && !text.starts(with: "\u{FEFF}".utf8) {
      edited.removeFirst(3)
    }
    if edited.last == 10 && text.last != 10 {
      edited.removeLast(edited.dropLast().last == 13 ? 2 : 1)
    }
    guard edited != text else { return nil }
    guard
      edited.withUnsafeBufferPointer({ $0.isValidUTF8 })
        || !text.withUnsafeBufferPointer(\.isValidUTF8)
    else {
      throw Refusal(.editorTextNotUTF8)
    }
    guard let document else {
      return try read(
        isVerbatim
          ? Array(Spelling.quoted(edited).utf8)
          : edited.withUnsafeBufferPointer { Array($0.withoutPadding) })
    }
    guard let layout = storedLayout, let new = JSONDocument(edited) else {
      return try field.stored(json: edited, replacing: value)
    }
    let (laidOut, own) = (layout.text(of: 0, in: new), document.nodes[0].range)
    guard laidOut != layout.text(of: 0, in: document) else { return nil }
    return try field.stored(
      json: document.text[..<own.lowerBound] + laidOut + document.text[own.upperBound...],
      replacing: value)
  }
}

extension Field {
  fileprivate var holdsJSON: Bool {
    if case .json = form { true } else { false }
  }

  fileprivate var isFreeText: Bool {
    [.text, .untyped, .blob, .native(.bytes), .native(.other)].contains(form) || holdsJSON
  }
}
