import Foundation
internal import StetDrafts
internal import StetValues

/// Reads one field's cells as Swift values. Each reading is nil for a cell that is no such value.
final class FieldCoder {
  let field: Field
  /// Where it stands among the table's fields.
  let position: Int
  private let dateForm: DateForm?

  init(_ field: Field, at position: Int) {
    (self.field, self.position, dateForm) = (field, position, field.form.date)
  }

  @inline(__always) func integer(_ cell: Cell) -> Int64? {
    if case .integer(let number) = cell { return number }
    return switch number(cell) {
    case .integer(let number): number
    case .real(let number): Int64(exactly: number)
    default: nil
    }
  }

  @inline(__always) func real(_ cell: Cell) -> Double? {
    if case .real(let number) = cell { return number }
    return switch number(cell) {
    case .integer(let number): Double(exactly: number)
    case .real(let number): number
    default: nil
    }
  }

  /// The nearest, as long as there is one.
  func float(_ cell: Cell) -> Float? {
    real(cell).flatMap { Float($0).isFinite == $0.isFinite ? Float($0) : nil }
  }

  /// A real counts as the digits that it is shown with.
  func decimal(_ cell: Cell) -> Decimal? {
    if case .integer(let number) = cell { return Decimal(number) }
    guard let text = text(cell), let digits = Digits(of: Value(text)),
      let number = Decimal(string: text), Digits(of: Value(number.description)) == digits
    else { return nil }
    return number
  }

  func truth(_ cell: Cell) -> Bool? {
    if case .real = cell { return integer(cell).flatMap { truth(.integer($0)) } }
    return (field.form.boolean ?? .numbers).truth(of: cell)
  }

  @inline(__always) func text(_ cell: Cell) -> String? {
    guard case .text(let bytes) = cell else { return spelling(cell) }
    return bytes.isValidUTF8 ? String(decoding: bytes, as: UTF8.self) : nil
  }

  func data(_ cell: Cell) -> Data? {
    switch cell {
    case .blob(let bytes), .text(let bytes): Data(bytes)
    default: nil
    }
  }

  func json(_ cell: Cell) -> Data? {
    text(cell).map { Data($0.utf8) } ?? data(cell)
  }

  func uuid(_ cell: Cell) throws -> UUID? {
    if case .text(let text) = cell { return WrittenUUID(text).map { UUID(bytes: $0.bytes) } }
    guard case .blob(let blob) = cell, blob.count == 16 else { return nil }
    guard let bytes = field.form.uuid?.bytes(of: blob) else {
      throw Misfit.undecided([.uuid, .guid])
    }
    return UUID(bytes: bytes)
  }

  func date(_ cell: Cell) throws -> Date? {
    if case .real(let interval) = cell, holdsDatesAsFoundationDoes {
      return Date(timeIntervalSinceReferenceDate: interval)
    }
    var moment = dateForm?.moment(of: cell)
    switch cell {
    case .text(let text) where moment == nil:
      moment = WrittenDate(text).map { dateForm?.moment(of: $0) ?? $0.moment }
    case .integer where moment == nil, .real where moment == nil:
      guard dateForm?.style == nil else { return nil }
      guard let unit = dateForm?.unit else {
        throw Misfit.undecided((dateForm?.readings ?? Readings()).candidates)
      }
      moment = unit.moment(of: Value(cell))
    default: break
    }
    return dateForm?.isLocal == true ? moment?.fromLocalWallTime.date : moment?.date
  }

  /// Then a `Date` goes in and out to the bit, as it does in Core Data.
  var holdsDatesAsFoundationDoes: Bool { dateForm == .coreData }

  /// One part of a key, such that it finds its row again.
  func keyPart(_ cell: Cell, tree: UInt64) -> Datum {
    switch cell {
    case .null: .null
    case .integer(let number): .integer(number)
    case .real(let number): .real(number)
    case .unsavedKey(let number): .unsaved(number: number, tree: tree)
    case .text:
      text(cell).map(Datum.text) ?? .unencodable(reason: misfit(cell, String.self).description)
    case .blob(let blob):
      field.form.uuid?.bytes(of: blob).map { .uuid(UUID(bytes: $0)) } ?? .data(Data(blob))
    }
  }

  func misfit(_ cell: Cell, _ wanted: Any.Type) -> Misfit {
    switch cell {
    case .null: .null
    case .unsavedKey: .unsavedKey
    default: .wrongType(found: Self.excerpt(Value(cell)), wanted: "\(wanted)")
    }
  }

  static func excerpt(_ value: Value) -> String {
    guard case .text(let text) = value else { return value.mention }
    return text.withUnsafeBufferPointer(ValueText.excerpt)
  }

  private func number(_ cell: Cell) -> Value? {
    guard case .text(let text) = cell else { return cell.isUnsavedKey ? nil : Value(cell) }
    return switch Numeral(text) {
    case .integer(let number), .wholeDecimal(let number): .integer(number)
    case .real(let number): .real(number)
    default: Numeral.infinity(text).map(Value.real)
    }
  }

  /// A type such as STRING stores some text as numbers, and some forms store it as blobs.
  private func spelling(_ cell: Cell) -> String? {
    switch (cell, field.form) {
    case (.integer, _), (.real, _): ValueText.text(Value(cell), as: .untyped)
    case (.blob(let blob), .json(let form)):
      form.text(of: blob).flatMap { String(validating: $0, as: UTF8.self) }
    case (.blob(let blob), .uuid(let form)): form.bytes(of: blob).map { UUID(bytes: $0).uuidString }
    default: nil
    }
  }
}

extension Cell {
  var isUnsavedKey: Bool {
    if case .unsavedKey = self { true } else { false }
  }
}
