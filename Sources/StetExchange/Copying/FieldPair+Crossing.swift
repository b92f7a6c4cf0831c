import StetDrafts
import StetEngine
import StetValues

extension FieldPair {
  /// A value of the source's in the form that this side uses, before its column has had a say. Nil if there
  /// is no such form of it.
  func crossing(_ cell: Cell) -> Value? {
    guard !isStoredAlike, !cell.isNull else { return Value(cell) }
    guard let reading = reading(of: cell, on: .there) else { return crossing(misfit: cell) }
    switch kind {
    case .truth:
      let form = here.form.boolean ?? (here.affinity == .text ? there.form.boolean : nil)
      return (form ?? .numbers).value(for: reading == .integer(1))
    case .time: return moment(of: cell, on: .there).flatMap { crossing($0, from: cell) }
    case .uuid:
      let form = here.form.uuid ?? (here.form == .blob ? .rfc : .text(.lowercase))
      // Bytes of no known order can only stay as they are.
      if there.form.uuid == .undecided { return form.holdsBlobs ? Value(cell) : nil }
      return uuid(in: cell, on: .there).flatMap(form.value)
    case .json:
      return json(in: cell, on: .there)?.withUnsafeBufferPointer { text in
        try? (here.form.json ?? .text).value(for: text)
      }
    case .number:
      guard here.affinity != .text else { return asText(cell) }
      guard here.affinity.isNumeric || there.form.isForNumbers else { return Value(cell) }
      return reading.isNumber ? reading : nil
    case .plain: return Value(cell)
    }
  }

  /// SQLite would keep `NaN` among numbers or `infinity` among dates, where no application expects them.
  private func crossing(misfit cell: Cell) -> Value? {
    let isCount = kind == .time && Value(cell).isNumber && here.affinity.isNumeric
    let takesAnything = [.text, .untyped, .blob].contains(here.form.base)
    guard kind == .plain || isInOneEngine || isCount || takesAnything else { return nil }
    let isPadded = ignoresPadding && there.isFormGivenByType
    return isPadded ? Collation.rtrim.fold(Value(cell)) : Value(cell)
  }

  private func crossing(_ moment: Moment, from cell: Cell) -> Value? {
    guard var form = here.form.date, form.storage != .foreignText else {
      guard !here.affinity.isNumeric else { return nil }
      if case .text = cell { return Value(cell) }
      return .text(moment.shown)
    }
    guard !isZoneInDoubt else { return nil }
    // Text can keep a finer time with more digits.
    if var style = form.style, !style.isNative, !style.isCompact,
      form.isPresumed || style.precision != .day,
      case let onClock = style.wallTime(at: moment), onClock.cut(to: form.resolution) != onClock
    {
      style.precision = DateStyle(showing: moment).precision
      form.storage = .text(style)
    }
    return form.value(for: moment)
  }

  /// Whether one side's times have a zone, and the other's may or may not be in UTC.
  private var isZoneInDoubt: Bool {
    let isOpen = { (field: Field) in field.rivalZone != nil && field.declaredForm == nil }
    let isFromLocal = there.form.date?.isLocal == true || isOpen(there)
    return (isFromLocal && here.form.date?.tellsZone == true)
      || (isOpen(here) && there.form.date?.tellsZone == true)
  }

  private func asText(_ cell: Cell) -> Value {
    if case .text = cell { Value(cell) } else { Value(ValueText.text(Value(cell), as: .numeric)) }
  }

  /// Whether what this side stores is still the source's value.
  func hasArrived(_ stored: Value, from original: Value) -> Bool {
    // The engine respells its own types, such as `10:00` for a time, and refuses what it would cut.
    here.form == .native(.other) || agree(here: stored, there: original)
  }
}
