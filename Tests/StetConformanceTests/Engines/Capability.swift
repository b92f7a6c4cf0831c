/// Something that not every engine has. A test names what it needs, and never asks for an engine.
///
/// Each raw value completes "an engine that …".
enum Capability: String, Sendable {
  case acceptsInvalidStateBetweenStatements = "accepts an invalid state between statements"
  case editsTablesWithoutKey = "edits tables that have no key"
  case hasDeferrableUniqueKeys = "has deferrable unique keys"
  case holdsOrphans = "can hold rows whose parent is missing"
  case recordsWhatTriggersChange = "records the rows that triggers change"
}
