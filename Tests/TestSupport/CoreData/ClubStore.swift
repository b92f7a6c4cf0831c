/// A Core Data store with one of everything. Its tables are spelled out, not computed, so that
/// they check stet's idea of the layout.
package enum ClubStore {
  /// Changes to the description of a property, by names such as `Team.members`.
  package typealias Traits = [String: [String: Archived.Member]]

  /// Makes the store at `path`. `rules` replaces delete rules, by the same names.
  @discardableResult
  package static func make(
    at path: String, rules: [String: Archived.DeleteRule] = [:], traits: Traits = [:],
    then sql: String = ""
  ) throws -> PlainDatabase {
    let cache = model(rules: rules, traits: traits).archive.deflated
    let model = "INSERT INTO Z_MODELCACHE VALUES (\(cache.sqlLiteral));"
    return try PlainDatabase(path, "BEGIN;" + tables + rows + triggers + model + "COMMIT;" + sql)
  }

  /// What turns the store into one that is mirrored to CloudKit.
  package static let cloudKitTables: String =
    "CREATE TABLE ANSCKRECORDMETADATA (Z_PK INTEGER PRIMARY KEY, ZCKRECORDNAME VARCHAR);"

  package static func model(rules: [String: Archived.DeleteRule] = [:], traits: Traits = [:])
    -> Archived
  {
    func adjusted(_ path: String, _ property: Archived) -> Archived {
      traits[path, default: [:]].reduce(property) { $0.with($1.key, $1.value) }
    }
    func relation(
      _ path: String, _ destination: String, _ inverse: String?, limit: Int64,
      _ rule: Archived.DeleteRule = .nullify
    ) -> Archived {
      let name = String(path.drop { $0 != "." }.dropFirst())
      return adjusted(
        path,
        .relationship(
          name, to: destination, inverse: inverse, limit: limit, rule: rules[path] ?? rule))
    }
    let animal = Archived.entity(
      "Animal",
      [
        .attribute("name", 700), relation("Animal.keeper", "Person", "pets", limit: 1),
        relation("Animal.toys", "Toy", nil, limit: 0, .cascade),
      ])
    let item: [Archived] = [
      .attribute("timestamp", 900), .attribute("id", 1100).optional,
      .attribute("number", 100).defaulting(to: .integer(7)),
      .attribute("isDone", 800).defaulting(to: .flag(false)),
      .attribute("title", 700).optional.validated(by: .comparison("length", 1, 10)),
      .attribute("stars", 300).optional.validated(
        by: .comparison(nil, 3, 1), .comparison(nil, 1, 5)),
      .attribute("scratch", 700).with("NSIsTransient", .flag(true)),
    ]
    let person: [Archived] = [
      .attribute("name", 700), adjusted("Person.avatar", .attribute("avatar", 1800).optional),
      .attribute("photo", 1000).optional.with("NSFlagsKey", .integer(4)),
      .attribute("petCount", 300, as: "NSDerivedAttributeDescription"),
      .composite("home", [.attribute("city", 700), .attribute("floor", 200)]).optional,
      relation("Person.favorite", "Animal", nil, limit: 1),
      relation("Person.friends", "Person", "friends", limit: 0),
      relation("Person.passport", "Passport", "holder", limit: 1, .cascade),
      relation("Person.pets", "Animal", "keeper", limit: 0).ordered,
      relation("Person.spouse", "Person", "spouse", limit: 1),
      relation("Person.tags", "Tag", "people", limit: 0).ordered,
      relation("Person.team", "Team", "members", limit: 1),
    ]
    return .model([
      animal.with("NSIsAbstract", .flag(true)),
      .entity("Cat", parent: animal, [.attribute("value", 200).optional]),
      .entity("Dog", parent: animal, [.attribute("value", 500).optional]),
      .entity("Item", item),
      .entity(
        "Passport",
        [.attribute("code", 700), relation("Passport.holder", "Person", "passport", limit: 1)]),
      .entity("Person", person),
      .entity(
        "Tag", [.attribute("label", 700), relation("Tag.people", "Person", "tags", limit: 0)]),
      .entity(
        "Team",
        [.attribute("name", 700), relation("Team.members", "Person", "team", limit: 2, .deny)]),
      .entity("Toy", [.attribute("name", 700)]),
    ])
  }

  private static let common: String = "Z_PK INTEGER PRIMARY KEY, Z_ENT INTEGER, Z_OPT INTEGER"

  private static let tables: String = """
    CREATE TABLE ZANIMAL (\(common), ZKEEPER INTEGER, Z_FOK_KEEPER INTEGER, ZVALUE INTEGER,
      ZVALUE1 FLOAT, ZNAME VARCHAR);
    CREATE TABLE ZITEM (\(common), ZISDONE INTEGER, ZNUMBER INTEGER, ZSTARS INTEGER,
      ZTIMESTAMP TIMESTAMP, ZTITLE VARCHAR, ZID BLOB);
    CREATE TABLE ZPASSPORT (\(common), ZHOLDER INTEGER, ZCODE VARCHAR);
    CREATE TABLE ZPERSON (\(common), ZFLOOR INTEGER, ZPETCOUNT INTEGER, ZFAVORITE INTEGER,
      Z1_FAVORITE INTEGER, ZPASSPORT INTEGER, ZSPOUSE INTEGER, ZTEAM INTEGER, ZCITY VARCHAR,
      ZNAME VARCHAR, ZAVATAR BLOB, ZPHOTO BLOB);
    CREATE TABLE ZTAG (\(common), ZLABEL VARCHAR);
    CREATE TABLE ZTEAM (\(common), ZNAME VARCHAR);
    CREATE TABLE ZTOY (\(common), Z1TOYS INTEGER, Z1_1TOYS INTEGER, ZNAME VARCHAR);
    CREATE TABLE Z_6FRIENDS (Z_6FRIENDS INTEGER, REFLEXIVE INTEGER,
      PRIMARY KEY (Z_6FRIENDS, REFLEXIVE));
    CREATE TABLE Z_6TAGS (Z_6PEOPLE INTEGER, Z_7TAGS INTEGER, Z_FOK_7TAGS INTEGER,
      PRIMARY KEY (Z_6PEOPLE, Z_7TAGS));
    CREATE UNIQUE INDEX Z_Passport_UNIQUE_code ON ZPASSPORT (ZCODE COLLATE BINARY ASC);
    CREATE TABLE Z_PRIMARYKEY (Z_ENT INTEGER PRIMARY KEY, Z_NAME VARCHAR, Z_SUPER INTEGER,
      Z_MAX INTEGER);
    CREATE TABLE Z_METADATA (Z_VERSION INTEGER PRIMARY KEY, Z_UUID VARCHAR(255), Z_PLIST BLOB);
    CREATE TABLE Z_MODELCACHE (Z_CONTENT BLOB);
    CREATE TABLE ATRANSACTION (\(common), ZTIMESTAMP FLOAT);
    """

  /// `Z_MAX` of `Item` is past its last row, as it is once an app has deleted rows.
  private static let rows: String = """
    INSERT INTO Z_PRIMARYKEY VALUES (1, 'Animal', 0, 3), (2, 'Cat', 1, 0), (3, 'Dog', 1, 0),
      (4, 'Item', 0, 9), (5, 'Passport', 0, 2), (6, 'Person', 0, 3), (7, 'Tag', 0, 2),
      (8, 'Team', 0, 2), (9, 'Toy', 0, 2), (16002, 'TRANSACTION', 0, 0);
    INSERT INTO ZANIMAL VALUES (1, 2, 1, 1, 3072, 9, NULL, 'Tom'),
      (2, 3, 1, 1, 2048, NULL, 2.5, 'Rex'), (3, 2, 1, 2, 2048, 4, NULL, 'Kit');
    INSERT INTO ZITEM VALUES
      (1, 4, 1, 0, 1, NULL, 788918400, 'first', x'00112233445566778899AABBCCDDEEFF'),
      (2, 4, 1, 1, 2, 5, 789004800.25, NULL, NULL), (3, 4, 4, 0, 3, 2, 789091200, 'third', NULL);
    INSERT INTO ZPASSPORT VALUES (1, 5, 1, 1, 'P-1'), (2, 5, 1, 2, 'P-2');
    INSERT INTO ZPERSON VALUES
      (1, 6, 1, 3, 2, NULL, NULL, 1, NULL, 1, 'Oslo', 'Ada', x'0102', NULL),
      (2, 6, 1, NULL, 1, NULL, NULL, 2, NULL, 1, NULL, 'Bo', NULL, NULL),
      (3, 6, 1, NULL, 0, 3, 2, NULL, NULL, NULL, NULL, 'Cy', NULL, NULL);
    INSERT INTO ZTAG VALUES (1, 7, 1, 'new'), (2, 7, 1, 'paid');
    INSERT INTO ZTEAM VALUES (1, 8, 1, 'Red'), (2, 8, 1, 'Blue');
    INSERT INTO ZTOY VALUES (1, 9, 1, 2, 3, 'ball'), (2, 9, 1, 2, 3, 'rope');
    INSERT INTO Z_6FRIENDS VALUES (1, 2), (2, 1);
    INSERT INTO Z_6TAGS VALUES (1, 2, 2048), (1, 1, 3072), (2, 2, 2048);
    """

  /// These keep the derived `petCount`, and report to the app as Core Data's own do.
  private static var triggers: String {
    let recount = """
      BEGIN
        UPDATE ZPERSON SET ZPETCOUNT = (SELECT count(*) FROM ZANIMAL WHERE ZKEEPER = ZPERSON.Z_PK);
        SELECT NSCoreDataDATriggerUpdatedAffectedObjectValue('ZPERSON', 6, 0, 'petCount', 0);
      END;
      """
    let events = [
      "INSERT ON ZANIMAL", "UPDATE OF ZKEEPER ON ZANIMAL", "DELETE ON ZANIMAL", "INSERT ON ZPERSON",
    ]
    return events.enumerated().map { "CREATE TRIGGER Z_DA_\($0) AFTER \($1) \(recount)" }.joined()
  }
}
