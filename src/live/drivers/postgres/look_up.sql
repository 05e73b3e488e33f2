-- The tables, views and functions that have one of some names, in any schema, as the JSON of `Objects`.
SELECT json_build_object(
  'relations', ARRAY(
    SELECT json_build_object(
      'schema', n.nspname,
      'name', c.relname,
      'is_in_path', pg_table_is_visible(c.oid),
      'is_catalog', own.is_catalog,
      'depends_on_role', c.relrowsecurity OR c.relkind = 'f'
        OR (own.is_catalog AND c.relkind = 'v' AND c.relname <> 'pg_settings'),
      'query', CASE WHEN c.relkind IN ('v', 'm') AND NOT own.is_catalog THEN pg_get_viewdef(c.oid) END,
      'columns', ARRAY(
        SELECT json_build_object(
          'name', attname,
          'is_invisible', false,
          'expression', CASE WHEN attgenerated <> '' THEN
            (SELECT pg_get_expr(adbin, adrelid) FROM pg_catalog.pg_attrdef WHERE (adrelid, adnum) = (attrelid, attnum)) END)
        FROM pg_catalog.pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum),
      'columns_of_heirs', ARRAY(
        SELECT json_build_object('name', attname, 'is_invisible', false, 'expression', expression)
        FROM (
          SELECT DISTINCT attname, CASE WHEN attgenerated <> '' THEN pg_get_expr(adbin, adrelid) END AS expression
          FROM pg_catalog.pg_attribute LEFT JOIN pg_catalog.pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
          WHERE attrelid = ANY (heirs.ids) AND attnum > 0 AND NOT attisdropped) AS of_heirs),
      'relatives', ARRAY(
        WITH RECURSIVE above (id) AS (
          SELECT inhparent FROM pg_catalog.pg_inherits WHERE inhrelid = c.oid
          UNION SELECT inhparent FROM pg_catalog.pg_inherits JOIN above ON inhrelid = id),
        -- A sequence is hidden with the table that it numbers.
        numbered (id) AS (
          SELECT refobjid FROM pg_catalog.pg_depend
          WHERE c.relkind = 'S' AND (classid, objid, refclassid) = ('pg_class'::regclass, c.oid, 'pg_class'::regclass))
        SELECT json_build_object('schema', address[1], 'name', address[2])
        FROM (TABLE above UNION ALL SELECT unnest(heirs.ids) UNION ALL TABLE numbered) AS relative,
          LATERAL (SELECT (pg_identify_object_as_address('pg_class'::regclass, id, 0)).object_names) AS named (address)))
    FROM pg_catalog.pg_class c
    JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace,
    LATERAL (SELECT n.nspname IN ('pg_catalog', 'pg_toast', 'information_schema') OR c.relname = 'pg_stat_statements')
      AS own (is_catalog),
    LATERAL (SELECT ARRAY(
      WITH RECURSIVE below (id) AS (
        SELECT inhrelid FROM pg_catalog.pg_inherits WHERE inhparent = c.oid
        UNION SELECT inhrelid FROM pg_catalog.pg_inherits JOIN below ON inhparent = id)
      TABLE below)) AS heirs (ids)
    WHERE c.relname = ANY (:names) AND c.relkind NOT IN ('i', 'I', 'c')),
  'functions', ARRAY(
    SELECT json_build_object(
      'name', p.proname,
      'is_volatile', p.provolatile = 'v',
      'takes_one_argument', p.pronargs >= 1 AND p.pronargs - p.pronargdefaults <= 1,
      'body', CASE
        WHEN own.is_builtin THEN NULL
        WHEN p.prokind = 'a' THEN
          (SELECT concat_ws(' ', aggtransfn, aggfinalfn, aggcombinefn, aggmtransfn, aggminvtransfn, aggmfinalfn)
           FROM pg_catalog.pg_aggregate WHERE aggfnoid = p.oid)
        -- In the definition, the dollar quotes touch the first and the last word of the source.
        WHEN own.is_readable THEN concat_ws(' ', pg_get_functiondef(p.oid), p.prosrc) END,
      'is_opaque', NOT own.is_builtin AND NOT own.is_readable AND p.prokind <> 'a' AND NOT EXISTS (
        SELECT FROM pg_catalog.pg_depend WHERE (classid, objid) = ('pg_proc'::regclass, p.oid) AND deptype IN ('e', 'i')))
    FROM pg_catalog.pg_proc p,
    -- What initdb makes has an id below 16384.
    LATERAL (SELECT p.oid < 16384, p.prolang IN (SELECT oid FROM pg_catalog.pg_language WHERE lanname IN ('sql', 'plpgsql')))
      AS own (is_builtin, is_readable)
    WHERE p.proname = ANY (:names)))::text
