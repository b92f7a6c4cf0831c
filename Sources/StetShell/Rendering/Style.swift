/// A colour. It only ever repeats what the text says.
package enum Style: Sendable {
  case plain, heading, faint, added, changed, removed, warning, error

  package static let reset: String = "\u{1B}[0m"

  package var escape: String {
    switch self {
    case .plain: ""
    case .heading: "\u{1B}[1m"
    case .faint: "\u{1B}[2m"
    case .added: "\u{1B}[32m"
    case .changed, .warning: "\u{1B}[33m"
    case .removed, .error: "\u{1B}[31m"
    }
  }
}
