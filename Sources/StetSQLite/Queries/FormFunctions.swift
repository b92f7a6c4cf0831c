import CStetSQLite
import StetDrafts
import StetValues

/// SQL functions that turn stored values into their shown forms, and back.
final class FormFunctions {
  /// How to read the values of one operand.
  struct Reading: Equatable {
    var table: String = ""
    /// What to call it in a message.
    let name: String
    /// Nil for an operand that is compared with a date, but is no column of dates.
    let form: Form?
    /// Whether a value with no reading would land on the wrong side.
    var isOrdered: Bool = false
    /// Whether it is compared with what a local clock has read.
    var turnsLocal: Bool = false
  }

  // Random, so that no trigger, view or CHECK in a file can call them.
  static let shown: String = .randomName(prefix: "shown")
  static let stored: String = .randomName(prefix: "stored")
  private static let probe: String = .randomName(prefix: "probe")

  private var readings: [Reading] = []
  private var probeCount: Int = 0

  func define(on connection: Connection) {
    let functions = [(Self.shown, Reading.shown), (Self.stored, Reading.stored)]
    for (name, function) in functions {
      connection.define(function: name, flags: SQLITE_DETERMINISTIC) { [self] arguments in
        guard arguments.count == 2, let number = arguments[1].integer,
          readings.indices.contains(Int(number))
        else { return .null }
        return try function(readings[Int(number)])(arguments[0])
      }
    }
  }

  /// The second argument of the functions. A statement may be kept, so a number never changes its meaning.
  func number(for reading: Reading) -> Int {
    if let known = readings.firstIndex(of: reading) { return known }
    readings.append(reading)
    return readings.count - 1
  }

  /// The name of a function that does nothing, but that the authorizer reports.
  func probe(_ number: Int, on connection: Connection) -> String {
    while probeCount <= number {
      connection.define(silentFunction: "\(Self.probe)_\(probeCount)")
      probeCount += 1
    }
    return "\(Self.probe)_\(number)"
  }
}

extension FormFunctions.Reading {
  /// A date, a UUID or JSON as text in one spelling, and a truth as 1 or 0. All else stays as it is.
  func shown(_ value: Value) throws -> Value {
    try value.withCell { cell in
      switch (form, cell) {
      case (.date, _), (nil, _): try shown(date: value, cell)
      case (.boolean(let form), _): form.truth(of: cell).map { .integer($0 ? 1 : 0) }
      case (.uuid, .text(let text)):
        WrittenUUID(text).map { .text(UUIDLayout.shown.text(of: $0.bytes)) }
      case (.uuid(.undecided), .blob(let blob)) where blob.count == 16:
        throw Refusal(.blobAmongUUIDs(operand: name))
      case (.uuid(let form), .blob(let blob)):
        form.bytes(of: blob).map { .text(UUIDLayout.shown.text(of: $0)) }
      case (.json(let form), .blob(let blob)): form.text(of: blob).map(Value.text)
      default: nil
      }
    } ?? value
  }

  /// What the column would store for a date or a UUID that is given as text.
  func stored(_ value: Value) throws -> Value {
    try value.withCell { cell in
      switch (form, cell) {
      case (.uuid(let form), .text(let text)):
        guard let written = WrittenUUID(text) else { return nil }
        guard let stored = form.value(for: written.bytes) else {
          throw Refusal(.undecidedOrder(table: table, field: name, uuid: written.bytes))
        }
        return stored
      case (.uuid(.text), .blob(let blob)) where blob.count == 16:
        throw Refusal(.blobAmongUUIDs(operand: "what \(name) is compared with"))
      case (.date(let form), .text(let text)) where form.style?.isCompact != false:
        return try WrittenDate(text).flatMap { try stored(form.moment(of: $0), in: form) }
      case (.date(let form), .text(let text)) where !form.isPresumed:
        // Text that is finer than the column equals none of its values, and sorts rightly as it is.
        guard let moment = WrittenDate(text).map(form.moment),
          moment.cut(to: form.resolution) == moment
        else { return nil }
        return form.value(for: moment)
      case (.date(let form), .integer), (.date(let form), .real):
        guard form.style?.isCompact == false, !cell.meansNever else { return nil }
        throw Refusal(.notADate(operand: "what \(name) is compared with", value: value.mention))
      case (.boolean(let form), _): return form.truth(of: cell).map(form.value)
      default: return nil
      }
    } ?? value
  }

  private func shown(date value: Value, _ cell: Cell) throws -> Value? {
    let form = form?.date
    if let moment = form?.moment(of: cell) ?? form?.unit?.moment(of: value) {
      return .text((turnsLocal ? moment.localWallTime : moment).shown)
    }
    if case .text(let text) = cell, let written = WrittenDate(text) {
      return .text((form?.moment(of: written) ?? written.moment).shown)
    }
    if case .integer(.max) = cell { return Value("never") }
    guard !cell.isNull, !cell.meansNever else { return nil }
    if let readings = form?.readings, value.isNumber {
      throw Refusal(
        .undecidedUnit(table: table, field: name, Readings(readings.units, example: value)))
    }
    // Among ISO texts, another text sorts as SQL has always sorted it.
    let isHarmless =
      value.isNumber
      ? form != nil && !isOrdered : !isOrdered || form?.style?.isCompact == false || form == nil
    guard isHarmless else { throw Refusal(.notADate(operand: name, value: value.mention)) }
    return nil
  }

  /// A time that falls between two of the column's steps equals neither.
  private func stored(_ moment: Moment, in form: DateForm) throws -> Value? {
    if let readings = form.readings {
      throw Refusal(.undecidedUnit(table: table, field: name, readings))
    }
    let value = form.value(for: moment)
    guard moment.cut(to: form.resolution) != moment else { return value }
    if case .text(let text) = value { return .text(text + ".5".utf8) }
    return value?.integer.map { abs($0) < 1 << 52 ? .real(Double($0) + 0.5) : .integer($0) }
      ?? value
  }
}
