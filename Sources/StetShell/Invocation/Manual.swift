import StetDrafts
import StetStore

/// What `--generate` prints for a package or a database's owner to install.
enum Manual: String, CaseIterable {
  case man, bash, zsh, history

  init(named name: String) throws {
    guard let manual = Manual(rawValue: name) else {
      throw Refusal(.noSuchManual(name: name, choices: Self.names.joined(separator: ", ")))
    }
    self = manual
  }

  var lines: [String] {
    switch self {
    case .man: ManPage.lines
    case .bash: Self.bashCompletion.split(separator: "\n").map(String.init)
    case .zsh: Self.zshCompletion
    case .history:
      Store.sharedHistoryScript.split(separator: "\n", omittingEmptySubsequences: false).map(
        String.init)
    }
  }

  private static let names: [String] = allCases.map(\.rawValue)

  private static var bashCompletion: String {
    let takingText = Flag.all.filter { $0.valueName != nil && !$0.takesFile }.map(\.name)
    return """
      _stet() {
        case $3 in
          --generate) COMPREPLY=($(compgen -W '\(names.joined(separator: " "))' -- "$2")) ;&
          \(takingText.joined(separator: "|"))) compopt +o default; return ;;
        esac
        if [[ $2 == -* ]]; then
          COMPREPLY=($(compgen -W '\(Flag.all.map(\.name).joined(separator: " "))' -- "$2"))
        elif [[ $2 == @* ]]; then
          COMPREPLY=($(compgen -W "$("$1" --names 2>/dev/null)" -- "$2"))
        fi
      }
      complete -o default -F _stet stet
      """
  }

  private static var zshCompletion: [String] {
    let flags = Flag.all.map { flag in
      let summary = flag.summary.map {
        $0 == "'" ? "'\\''" : "[]".contains($0) ? "\\\($0)" : "\($0)"
      }
      let choices = flag.name == "--generate" ? "(\(names.joined(separator: " ")))" : " "
      let value = flag.valueName.map { ":\($0):\(flag.takesFile ? "_files" : choices)" } ?? ""
      return
        "  '\(flag.summary.hasSuffix("Repeatable.") ? "*" : "")\(flag.name)[\(summary.joined())]\(value)' \\"
    }
    let databases =
      "_stet_databases() { if [[ $PREFIX == @* ]]; then compadd -- $(stet --names 2>/dev/null); else _files; fi }"
    return ["#compdef stet", databases, "_arguments -S \\"] + flags + [
      "  '*:database:_stet_databases'"
    ]
  }
}

extension Flag {
  /// Such as `--now TIME`.
  var usage: String { [name, valueName].compactMap(\.self).joined(separator: " ") }

  fileprivate var takesFile: Bool { ["SQL_FILE", "PATH"].contains(valueName) }
}
