import Foundation
internal import StetDrafts
internal import StetStore
internal import StetValues

/// A value is spelled as a person would type it and read as the shell's `set` reads it. What would then
/// not come back as it went in is refused.
extension FieldCoder {
  /// Keys are no concern of one column's, so the caller has taken them apart and settled unsaved ones.
  func value(of datum: Datum) throws -> Value {
    switch datum {
    case .null: .null
    case .data(let data): .blob(Array(data))
    case .truth(let truth): try value(of: truth)
    case .integer(let number): try value(ofNumber: "\(number)") { integer($0) == number }
    case .real(let number):
      try value(ofNumber: "\(number)", isNaN: number.isNaN) { real($0) == number }
    case .decimal(let number):
      try value(ofNumber: "\(number)", isNaN: number.isNaN) { decimal($0) == number }
    case .float(let number): try value(of: .real(number.shortestDouble))
    case .text(let text): try value(ofText: text)
    case .json(let text): field.form == .blob ? .blob(Array(text.utf8)) : try value(ofText: text)
    case .date(let date): try value(of: date)
    case .uuid(let uuid): try value(of: uuid)
    case .key, .unsaved: throw StetError(.unsavedKeyEncoded)
    case .unencodable(let reason): throw Misfit.other(reason)
    }
  }

  /// Whether all that it holds is JSON, even a bare string.
  var holdsOnlyJSON: Bool {
    if case .json(let form) = field.form { form != .apparent } else { false }
  }

  /// What `set` would store.
  func value(typing text: String, as form: Form? = nil) throws -> Value {
    var (text, field) = (text, field)
    field.form = form ?? field.form
    do {
      return try text.withUTF8 { try ValueReader.value(ofText: $0, for: field, now: nil) }
    } catch let refusal as Refusal {
      guard let problem = refusal.cause as? ValueProblem else { throw refusal }
      throw Misfit.other(problem.words(allowingExpressions: false))
    }
  }

  private func value(ofNumber text: String, isNaN: Bool = false, isKept: (Cell) -> Bool) throws
    -> Value
  {
    guard !isNaN else { throw Misfit.notANumber }
    let isUntyped = field.form == .untyped || field.form == .blob
    let value =
      try (isUntyped ? Array(text.utf8).withUnsafeBufferPointer(Numeral.canonical) : nil)
      ?? value(typing: text, as: isUntyped ? .numeric : nil)
    guard value.withCell(isKept) else { throw Misfit.wouldChange(stored: Self.excerpt(value)) }
    return value
  }

  /// Text stays as it is wherever text is stored, although `set` might respell a date or a UUID.
  private func value(ofText text: String) throws -> Value {
    switch field.form {
    case .json(.bytes), .json(.binary), .uuid(.rfc), .uuid(.guid): return try value(typing: text)
    case .json(.apparent), .uuid: return try value(typing: text, as: .text)
    case .date(let form) where !form.holdsNumbers: return try value(typing: text, as: .text)
    case .boolean(let form) where !form.holdsNumbers: return try value(typing: text, as: .text)
    default:
      let value = try value(typing: text)
      guard value.withCell(self.text)?.utf8.elementsEqual(text.utf8) == true else {
        throw Misfit.wouldChange(stored: Self.excerpt(value))
      }
      return value
    }
  }

  private func value(of truth: Bool) throws -> Value {
    switch field.form {
    case .boolean(let form): form.value(for: truth)
    case .integer, .real, .numeric, .untyped, .blob: try value(of: .integer(truth ? 1 : 0))
    default: throw Misfit.noForm(kind: "truths")
    }
  }

  private func value(of uuid: UUID) throws -> Value {
    switch field.form {
    case .uuid, .text, .untyped: try value(typing: uuid.uuidString)
    case .blob: try value(typing: uuid.uuidString, as: .uuid(.undecided))
    default: throw Misfit.noForm(kind: "UUIDs")
    }
  }

  /// A `Date` is a clock's reading, so like `now` it loses the fraction of a second that the column cannot
  /// tell. Anything more may be the very thing that was meant.
  private func value(of date: Date) throws -> Value {
    guard var moment = Moment(date) else {
      throw Misfit.dateOutOfRange
    }
    if holdsDatesAsFoundationDoes {
      return NumberReader.stored(.real(date.timeIntervalSinceReferenceDate), field.affinity)
    }
    guard let form = field.form.date, form.storage != .foreignText else {
      guard [.integer, .real, .numeric].contains(field.form) else {
        throw Misfit.noForm(kind: "dates")
      }
      return try value(typing: moment.zonedText, as: .date(DateForm(.undecided(Readings()))))
    }
    if !form.isPresumed {
      moment = moment.cut(to: min(form.resolution, Moment.second * 1000))
      let onClock = form.isLocal ? moment.localWallTime : form.style?.wallTime(at: moment) ?? moment
      guard onClock.cut(to: form.resolution) == onClock else {
        throw Misfit.wouldLoseTime(form: form)
      }
    }
    return try value(typing: moment.zonedText)
  }
}

extension Float {
  /// 0.1 for 0.1, where widening gives 0.10000000149011612.
  var shortestDouble: Double {
    Double(description).flatMap { Float($0) == self ? $0 : nil } ?? Double(self)
  }
}
