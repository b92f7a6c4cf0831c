import StetEngine
import StetHistory
import StetValues

// The calls of a `Store` take and return these types, which modules below this one define. A program
// depends only on `StetDrafts` and `StetStore`, so it gets their names here.

/// A table or a view, as users see it.
public typealias Table = StetEngine.Table
/// One field of a ``Table``.
public typealias Field = StetValues.Field
/// Which rows to read, in what order and how many.
public typealias RowQuery = StetEngine.RowQuery
/// An error that the database reported.
public typealias DatabaseError = StetEngine.DatabaseError
/// One save in the history.
public typealias LogEntry = StetHistory.LogEntry
