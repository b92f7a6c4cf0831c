import StetDrafts

/// Why a field does not take a value as it was typed.
package enum ValueProblem: Cause {
  case unknownUnit(field: String)
  case tooFine(field: String, form: DateForm, text: String)
  case foreignDates(field: String, form: DateForm)
  case undecidedLayout(Declaration, field: String)
  case yearOutOfRange(field: String)
  case outOfReach(field: String, form: DateForm)
  case beyondZone(field: String)
  case implausibleDate(Declaration, field: String, form: DateForm, number: String, moment: Moment?)
  case misfit(Declaration, field: String, holds: String, value: String)
  case windowsPath(field: String)
  case brokenJSON(field: String, wanted: String, position: Int, found: String?)
  case missing(field: String)
  case badBlob(field: String)
  case inexact(field: String, text: String, loss: Loss)
  case emptyText(field: String, wanted: Wanted)
  case mismatch(field: String, text: String, wanted: Wanted)
  case wouldBecomeNumber(field: String, type: String, text: String)

  package enum Wanted {
    case uuid, truth, number, date, numberInCell, dateInCell
  }

  package enum Loss {
    case rounding, range, integerRange, digits
    case fraction(canBeStored: Bool)
    case decimals(kept: String)
  }

  package var description: String { words(allowingExpressions: true) }

  /// Advice to use `:=` is of no use in a file.
  package func words(allowingExpressions: Bool) -> String {
    func expression(_ purpose: String) -> String {
      allowingExpressions ? "use := \(purpose)" : "correct it"
    }
    func words(for wanted: Wanted) -> (kind: String, advice: String) {
      switch wanted {
      case .uuid: ("a UUID", "give its 32 hexadecimal digits")
      case .truth: ("true or false", expression("for anything else"))
      case .number: ("a number", expression("for an expression"))
      case .date:
        ("a date", "write a real day as 2026-03-01 or 2026-03-01 14:30, or now, today or now+3d")
      case .numberInCell: ("a number", "correct it, or leave it empty")
      case .dateInCell: ("a date", "write a real day as 2026-03-01")
      }
    }
    func words(for loss: Loss) -> String {
      switch loss {
      case .rounding: "a real would round it; write it with an exponent to allow that"
      case .range: "it is past the range of a real; use Inf, -Inf or 0"
      case .integerRange: "it is past the range of a 64-bit integer; give a smaller number"
      case .decimals(let kept):
        "digits would be lost, since SQLite keeps it as the real \(kept); give that, or fewer digits"
      case .digits: "digits may be lost; write all of them out"
      case .fraction(let canBeStored):
        "it takes whole numbers; "
          + (canBeStored ? expression("to store a fraction anyway") : "correct it")
      }
    }
    return switch self {
    case .unknownUnit(let field):
      "stet cannot tell how \(field) stores times; choose with := unixepoch('now') "
        + "for seconds, := unixepoch('now') * 1000 for milliseconds or := julianday('now')"
    case .tooFine(let field, let form, let text):
      "\(field) holds \(form), which would drop part of \(text); "
        + "leave that part out"
        + (form.style == nil ? "" : ", or store it exactly with :=")
    case .foreignDates(let field, let form):
      "\(field) holds \(form); write the time out as its other rows do, "
        + "or use := strftime('%d/%m/%Y', 'now')"
    case .undecidedLayout(let declaration, let field):
      "nothing tells how \(field) would spell a time; write it out as it is to be stored, "
        + "put the word itself in quotes, or \(declaration)"
    case .outOfReach(let field, let form):
      "\(field) holds \(form), which do not reach that time; give a nearer one"
    case .beyondZone(let field):
      "the time zone's rules are known only from 1900 to 2100; give \(field) an offset, such as +00"
    case .implausibleDate(let declaration, let field, let form, let number, let moment):
      "\(field) holds \(form), in which \(number) is \(moment.map { "\($0)" } ?? "no date"); "
        + "give a date such as 2026-03-01, or if you mean that number, first \(declaration)"
    case .misfit(let declaration, let field, let holds, let value):
      "\(field) holds \(holds), and \(value) is not one; correct it, or to store it anyway, first \(declaration)"
    case .windowsPath(let field):
      "the value for \(field) starts like a Windows path, but in double quotes a backslash begins an escape; "
        + "put a path in single quotes, and give a tab or a line break there with :="
    case .brokenJSON(let field, let wanted, let position, let found):
      "\(field) takes JSON, which needs \(wanted) at character \(position), "
        + (found.map { "not \($0)" } ?? "where the text ends") + "; "
        + (allowingExpressions ? "correct it, or use := for other text" : "correct it")
    case .yearOutOfRange(let field):
      "\(field) takes the years 0000 to 9999; give a time within them"
    case .missing(let field): "no value for \(field); give one, or null, or \"\" for empty text"
    case .badBlob(let field):
      "\(field): a blob needs pairs of hexadecimal digits, as in x'C0C1'; "
        + "put text in double quotes"
    case .inexact(let field, let text, let loss):
      "\(field) cannot hold \(text): " + words(for: loss)
    case .emptyText(let field, let wanted):
      "\(field) takes \(words(for: wanted).kind), not empty text; use null for no value"
    case .mismatch(let field, let text, let wanted):
      "\(field) takes \(words(for: wanted).kind), not \(text); \(words(for: wanted).advice)"
    case .wouldBecomeNumber(let field, let type, let text):
      "\(field) is declared \(type), which has numeric affinity, so SQLite would "
        + "store \(text) as a number that reads differently; "
        + expression("if that is what you want")
    }
  }
}

/// One of many records holds a value that its column does not take.
package struct UnfitValue: Cause {
  package let position: Int
  package let cause: any Cause

  package init(at position: Int, _ cause: any Cause) {
    (self.position, self.cause) = (position, cause)
  }

  package var description: String { cause.description }
}

extension Refusal {
  package init(_ problem: ValueProblem) {
    self.init(cause: problem)
  }
}
