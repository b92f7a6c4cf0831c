import StetValues

/// The cells that an import has not taken as they stand, for a warning about each field.
struct Findings {
  enum Kind {
    case damaged, keptNull, nullAsText, otherKey
  }

  private struct Finding {
    let field: String
    let kind: Kind
    let example: String
    var count: Int = 1
  }

  private let places: FilePlaces
  private let spellingNames: (String) -> String
  private var all: [Finding] = []

  init(places: FilePlaces, spellingNames: @escaping (String) -> String) {
    self.places = places
    self.spellingNames = spellingNames
  }

  /// `cell` says what the cell holds, if that is of interest.
  mutating func note(
    _ kind: Kind, in field: Field, line: Int, _ cell: @autoclosure () -> String? = nil
  ) {
    if let index = all.firstIndex(where: { $0.field == field.name && $0.kind == kind }) {
      all[index].count += 1
      return
    }
    let place = places.name(ofLine: line, field: field.name)
    let example = cell().map { "\($0) \(places.preposition) \(place)" } ?? place
    all.append(Finding(field: field.name, kind: kind, example: example))
  }

  var warnings: [String] {
    all.map { finding in
      let field = finding.field
      let cells = counted(finding.count, "cell")
      let example = (finding.count > 1 ? "first " : "") + finding.example
      return switch finding.kind {
      case .damaged:
        "\(field): kept the stored value for \(cells) that a spreadsheet seems to have damaged "
          + "(\(example)); to take such cells as written, import with only " + spellingNames(field)
      case .keptNull:
        "\(field): kept NULL for \(cells) spelling it (\(example)); for the text, put it in quotes"
      case .nullAsText:
        "\(field): took \(cells) as text (\(example)); for NULL, leave the cell empty"
      case .otherKey:
        "\(field): kept the stored key for \(cells) with another (\(example)); change a key with set"
      }
    }
  }
}
