/// A store as SwiftData makes it for a model that has an `id`, structs with their own, and arrays.
package enum CookbookStore {
  package static func make(at path: String) throws {
    let model = Archived.model([
      .entity(
        "Recipe",
        [
          .attribute("id", 1100), .composite("prep", [.attribute("id", 700)]).optional,
          .composite("author", [.attribute("id", 1100)]).optional,
          .attribute("steps", 1000).optional, .attribute("notes", 1000).optional,
          .attribute("photo", 1000).optional,
        ])
    ])
    try PlainDatabase(
      path,
      """
      CREATE TABLE ZRECIPE (Z_PK INTEGER PRIMARY KEY, Z_ENT INTEGER, Z_OPT INTEGER, ZID2 VARCHAR, ZID BLOB, ZID1 BLOB,
        ZNOTES BLOB, ZPHOTO BLOB, ZSTEPS BLOB);
      CREATE TABLE Z_PRIMARYKEY (Z_ENT INTEGER PRIMARY KEY, Z_NAME VARCHAR, Z_SUPER INTEGER, Z_MAX INTEGER);
      CREATE TABLE Z_METADATA (Z_VERSION INTEGER PRIMARY KEY, Z_UUID VARCHAR(255), Z_PLIST BLOB);
      CREATE TABLE Z_MODELCACHE (Z_CONTENT BLOB);
      INSERT INTO Z_PRIMARYKEY VALUES (1, 'Recipe', 0, 1);
      INSERT INTO Z_MODELCACHE VALUES (\(model.archive.deflated.sqlLiteral));
      INSERT INTO ZRECIPE VALUES (1, 1, 1, 'slow', x'AAAAAAAAAAAA4AAA8AAAAAAAAAAAAAAA',
        x'11111111111141118111111111111111', NULL, x'3132', CAST('["Chop","Boil"]' AS BLOB))
      """)
  }
}

extension [UInt8] {
  var sqlLiteral: String { "x'\(map { ($0 < 16 ? "0" : "") + String($0, radix: 16) }.joined())'" }
}
