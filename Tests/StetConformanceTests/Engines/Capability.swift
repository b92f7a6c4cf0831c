/// Something that not every engine has. A test names what it needs, and never asks for an engine.
///
/// Each raw value completes "an engine that …".
enum Capability: String, Sendable {
  case acceptsInvalidStateBetweenStatements = "accepts an invalid state between statements"
  case assignsKeyAboveHighest = "gives a new row the key above the highest"
  case editsTablesWithoutKey = "edits tables that have no key"
  case hasDeferrableUniqueKeys = "has deferrable unique keys"
  case hasVirtualColumns = "has generated columns that are not stored"
  case holdsOrphans = "can hold rows whose parent is missing"
  case infersForms = "has its forms inferred from the stored values"
}
