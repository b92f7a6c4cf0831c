extension Command {
  static let help: Command = Command(
    name: "help", group: .look,
    syntaxes: [Syntax("help [COMMAND]", "List the commands, or explain one.")],
    example: ["help set"]
  ) { session, arguments in
    let topics: [String: Command] = ["values": .set, "dates": .set, "where": .list, "keys": .edit]
    let lines =
      try arguments.word().map { try topics[$0.text] ?? Command.named($0) }?.explanation ?? overview
    for line in lines { try session.say(line) }
  }

  private static let textWidth: Int = 79

  /// It must fit a screen of 24 lines.
  private static var overview: [String] {
    let indent = Group.allCases.map(\.rawValue.count).max() ?? 0
    let groups = Group.allCases.flatMap { group in
      let names = all.filter { $0.group == group && !["help", "quit"].contains($0.name) }.map(
        \.name)
      var lines = [group.rawValue + String(repeating: " ", count: indent - group.rawValue.count)]
      for name in names {
        if lines[lines.count - 1].count + 2 + name.count > textWidth {
          lines.append(String(repeating: " ", count: indent))
        }
        lines[lines.count - 1] += "  " + name
      }
      return lines
    }
    return [
      "Every change is made in a sandbox, and reaches the file only at done:", "",
      "  list                 see the rows",
      "  edit 3               open a sandbox on the row with key 3",
      "  set FIELD VALUE      change it there; the prompt shows * or, if invalid, !",
      "  done                 save it all; revert takes a save back",
      "  cancel               drop it, and leave no trace", "",
    ] + groups + ["", "help COMMAND explains one, with an example; quit leaves."]
  }

  private var explanation: [String] {
    syntaxes.flatMap {
      [$0.usage] + wrapped($0.summary, to: Self.textWidth - 4).map { "    " + $0 }
    }
      + ["Example:"] + example.map { "    " + $0 }
  }
}
