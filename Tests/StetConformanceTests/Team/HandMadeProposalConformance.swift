import StetDrafts
import StetEngine
import StetHistory
import StetStore
import StetValues
import Testing

/// A proposal that stet did not write gets an error, or is staged as a draft whose diff shows all of it.
@Suite struct HandMadeProposalConformance {
  private static let item: ProposedTable = ProposedTable(
    storedName: "item", name: "item", keyColumns: ["id"],
    columns: ["maker", "title", "qty", "pairs", "nothing"])
  private static let maker: ProposedTable = ProposedTable(
    storedName: "maker", name: "maker", keyColumns: ["id"], columns: [])

  enum Forgery: CaseIterable {
    case valueWrittenAndWrittenBack, valueCoveredByCascade, insertCoveredByCascade, editAfterCascade
    case generatedField, unknownField, unknownTable, keyOfOtherShape, keyOfMissingNewRow
    case oneNumberForTwoRows, marksOfRevert, revertOfMissingSave, notANumber, noRows

    var words: String {
      switch self {
      case .valueWrittenAndWrittenBack, .valueCoveredByCascade, .editAfterCascade: "item 1 twice"
      case .insertCoveredByCascade: "item new1 twice"
      case .generatedField: "it sets pairs"
      case .unknownField: "it sets nothing"
      case .unknownTable: "not a table here"
      case .revertOfMissingSave: "there is no save #7"
      default: "it is damaged"
      }
    }
  }

  @Test(arguments: Backend.engines, Forgery.allCases)
  func isRefusedAndCanBeRejected(backend: Backend, forgery: Forgery) throws {
    let shop = try Shop(backend)
    try shop.add(Self.changes(of: forgery, id: shop.id))
    let refusal = try #require(#expect(throws: Refusal.self) { try shop.store.review(1) })
    #expect(refusal.description.contains(forgery.words) && shop.store.depth == 0, "\(refusal)")
    try shop.store.reject(1, note: nil)
    #expect(try shop.store.openProposals().isEmpty)
  }

  @Test(arguments: Backend.engines)
  func theDiffHasTheTrueOldValueAndTheValueAsItIsStored(backend: Backend) throws {
    let shop = try Shop(backend)
    var changes = ProposedChanges()
    changes.tables = [Self.item]
    changes.commands = [[Self.row(.update, try shop.id(1), setting: 2, to: Value("07"))]]
    try shop.add(changes)
    _ = try shop.store.review(1)
    let change = try #require(shop.store.draft?.changes.first)
    #expect(change.baseline?[3] == .integer(10) && change.current?[3] == .integer(7))
    #expect(try shop.store.stop().conflicts.count == 1)
  }

  private static func row(
    _ kind: ProposedRow.Kind, _ id: RowID, setting column: Int = 1, to value: Value = Value("x")
  ) -> ProposedRow {
    var row = ProposedRow(kind, table: 0, id: id)
    row.seen = kind == .insert ? [] : item.columns.map { _ in 0 }
    row.edits = [ProposedRow.Edit(column: column, old: .null, new: value)]
    return row
  }

  private static func changes(of forgery: Forgery, id: (Int64) throws -> RowID) throws
    -> ProposedChanges
  {
    let first = try id(1)
    let deletingMaker = ProposedRow(.delete, table: 1, id: first)
    var changes = ProposedChanges()
    changes.tables = [item, maker]
    var rows = [row(.update, first)]
    switch forgery {
    case .valueWrittenAndWrittenBack: rows.append(row(.update, first, to: Value("nail")))
    case .valueCoveredByCascade: rows.append(deletingMaker)
    case .editAfterCascade: rows.insert(deletingMaker, at: 0)
    case .insertCoveredByCascade:
      rows = [row(.insert, .unsaved(1), setting: 0, to: .integer(1)), deletingMaker]
    case .generatedField: rows = [row(.update, first, setting: 3)]
    case .unknownField: rows = [row(.update, first, setting: 4)]
    case .unknownTable:
      changes.tables[0] = ProposedTable(
        storedName: "sqlite_master", name: "item", keyColumns: ["id"], columns: item.columns)
    case .keyOfOtherShape: rows = [row(.update, .key(Record([.integer(1), .integer(2)])))]
    case .keyOfMissingNewRow: rows = [row(.update, first, setting: 0, to: .unsavedKey(9))]
    case .oneNumberForTwoRows: rows = [row(.insert, .unsaved(1)), row(.insert, .unsaved(1))]
    case .marksOfRevert: rows[0].copyMarks = [.copied, .orphan]
    case .revertOfMissingSave: (rows, changes.revertedSaves) = ([], [7])
    case .notANumber: rows = [row(.update, first, to: .real(.nan))]
    case .noRows: rows = []
    }
    changes.commands = rows.map { [$0] }
    return changes
  }
}

extension Shop {
  /// The engine's id for the item with a key, which is also that of the maker with that key.
  fileprivate func id(_ key: Int64) throws -> RowID {
    try #require(try store.row(in: store.table(named: "item"), key: [.integer(key)])).id
  }

  fileprivate func add(_ changes: ProposedChanges) throws {
    let history = try database.connect().history
    let heading = Proposals.Heading(
      proposer: Proposer(name: "forger", isAgent: false), note: "", time: .now, tally: Tally(),
      provenance: try store.provenance(), draft: nil)
    _ = try store.withView { view in
      try Proposals(beside: SaveLog(history, of: view)).add(changes, heading, replacing: nil)
    }
  }
}
