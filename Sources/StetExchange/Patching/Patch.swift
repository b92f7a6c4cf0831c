import StetDrafts
import StetEngine
import StetValues

/// Pending changes as instructions that a script can follow, one row at a time, on a database like this one.
package struct Patch {
  package struct Assignment {
    package let field: Field
    package let value: Value
    package var kind: Kind = .plain

    package enum Kind {
      case plain
      /// The value is an unsaved key, and the field is a foreign key to that row.
      case reference
      /// The value is an unsaved key, of which the field only holds a copy.
      case copiedKey
    }

    package init(field: Field, value: Value) {
      self.field = field
      self.value = value
    }
  }

  /// A row as the script finds it.
  package struct Visit {
    package let table: Table
    package let row: Row
    /// Whether the script has yet to check its old values.
    package var isFirst: Bool
    /// Halfway through a swap, its key may find another row.
    package var isFoundByKey: Bool = true
    /// What a condition needs besides its key, while another row has that too.
    var tellingFields: [Field] = []
  }

  /// What a script does to a saved row, all instructions taken together.
  package enum Reach {
    /// It checks the old values of these one by one.
    case columns(ColumnSet)
    case wholeRow
  }

  package enum Instruction {
    /// So many rows refer to one whose foreign-key actions the patch sets off.
    case referrers(count: Int, Table, condition: String)
    case insert(Table, [Assignment])
    /// With no assignments, the row is only checked.
    case update(Visit, [Assignment])
    case delete(Visit)
    /// An update, or with no assignments a delete, that may break rules until a later one.
    case statement(Visit, [Assignment])
    /// A change to several rows that refer to each other.
    case joint(Table, JointStatement)
    /// The inserts and updates of one `copy`, which a save is to take as it took that.
    case copy([Instruction], marks: Retraction)
    /// A change to the members of the row's relationship of that name.
    case members(Visit, name: String, MemberEdit, member: Visit)
  }

  package enum JointStatement {
    case insert([Record], fields: [Field])
    /// `foundBy` is a key that tells the rows apart, and `condition` matches them all.
    case update([RowChange], fields: [Field], foundBy: [Field], condition: String)
    case delete(condition: String)
  }

  package enum MemberEdit {
    case link, unlink
    case move(to: Int)
  }

  package let tally: Tally
  /// Unsaved rows are numbered from 1, in the order of their inserts.
  package let instructions: [Instruction]
  package let provenance: Provenance
  package let witness: InsertWitness?
  let reaches: [RowAddress: Reach]

  /// With those of each copy in its place.
  package var singleInstructions: [Instruction] {
    instructions.flatMap { instruction in
      if case .copy(let parts, _) = instruction { parts } else { [instruction] }
    }
  }

  package func reach(of visit: Visit) -> Reach {
    reaches[RowAddress(visit.table.id, visit.row.id)] ?? .columns(ColumnSet())
  }
}
