import StetDrafts
import StetEngine

/// A draft cut into parts by its rows. Each part has the commands that changed its rows, in their order,
/// with all that those were worked out from.
struct DraftParts {
  private struct Command {
    /// Among the whole draft's commands.
    let position: Int
    var edits: [RowChange]
  }

  private let draft: Draft
  private var commands: [[Command]]
  private var readings: [ObjectIdentifier: Reading] = [:]
  /// Those that came to no rows. Under triggers a save asks whether they still would, so every part has them.
  private var idleReadings: [Reading] = []

  /// `part` gives the number of a row's part, or nil to leave the row out.
  init(of draft: Draft, count: Int, part: (RowAddress) -> Int?) {
    self.draft = draft
    commands = Array(repeating: [], count: count)
    var used: Set<ObjectIdentifier> = []
    for (position, command) in draft.commands.enumerated() {
      var previous: Origin?
      for edit in command {
        if edit.origin != previous {
          used.formUnion(edit.origin.recipes.map(ObjectIdentifier.init))
        }
        previous = edit.origin
        guard let part = part(edit.address) else { continue }
        if commands[part].last?.position != position {
          commands[part].append(Command(position: position, edits: []))
        }
        commands[part][commands[part].count - 1].edits.append(edit)
      }
    }
    for reading in draft.readings {
      if used.contains(ObjectIdentifier(reading.recipe)) {
        readings[ObjectIdentifier(reading.recipe)] = reading
      } else if reading.recipe.rowCount == 0 {
        idleReadings.append(reading)
      }
    }
  }

  /// Opens a sandbox that holds one part, with a step for each command.
  func stage(part: Int, in view: StackView) {
    var seen: Set<ObjectIdentifier> = []
    let own = commands[part].lazy.flatMap(\.edits).flatMap(\.origin.recipes).map(
      ObjectIdentifier.init)
    var due =
      (Array(own).filter { seen.insert($0).inserted }.compactMap { readings[$0] } + idleReadings)
      .sorted { $0.position < $1.position }[...]
    view.apply(.push(nil, currentTable: draft.currentTable))
    for command in commands[part] {
      while let reading = due.first, reading.position <= command.position {
        view.apply(.read(reading.recipe))
        due.removeFirst()
      }
      view.apply(.stage(command.edits))
      view.apply(.finishStep(isUndoable: true))
    }
    for reading in due { view.apply(.read(reading.recipe)) }
    view.apply(.finishStep(isUndoable: true))
    for save in draft.revertedSaves { view.apply(.revert(save)) }
    for edit in draft.insisted.isEmpty ? [] : commands[part].flatMap(\.edits) {
      if let columns = draft.insisted[edit.address] { view.apply(.insist(edit.address, columns)) }
    }
  }
}
