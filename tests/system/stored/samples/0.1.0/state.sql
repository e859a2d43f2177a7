BEGIN TRANSACTION;
CREATE TABLE audit (id BIGINT PRIMARY KEY, time_ms BIGINT NOT NULL, actor TEXT NOT NULL, action TEXT NOT NULL,
  detail TEXT NOT NULL, status_code BIGINT NOT NULL);
INSERT INTO "audit" VALUES(1,1798213257583,'admin','POST /api/v1/replications/to-replica/start','',200);
INSERT INTO "audit" VALUES(2,1798213258084,'admin','POST /api/v1/replications/to-replica/checks','',202);
INSERT INTO "audit" VALUES(3,1798213258436,'admin','POST /api/v1/tokens','{"name":"sample","role":"admin"}',201);
CREATE TABLE check_results (id BIGINT PRIMARY KEY, check_id BIGINT NOT NULL, status TEXT NOT NULL,
  report TEXT NOT NULL);
INSERT INTO "check_results" VALUES(1,1,'consistent','{"table":"sales.orders","status":"consistent","metadata_location":"s3://sample-replica/sales/orders/metadata/v1.metadata.json","commits_behind":0,"files_checked":1,"problems":[],"repaired":[],"error":null,"problem_count":0}');
CREATE TABLE checks (id BIGINT PRIMARY KEY, job TEXT NOT NULL, depth TEXT NOT NULL, mode TEXT NOT NULL,
  status TEXT NOT NULL, start_ms BIGINT NOT NULL, end_ms BIGINT NOT NULL, table_count BIGINT NOT NULL,
  faulty_count BIGINT NOT NULL, error TEXT NOT NULL);
INSERT INTO "checks" VALUES(1,'53df1345-afa4-4e76-9567-71b91ab907ef','files','verify','consistent',1798213258071,1798213258350,1,0,'');
CREATE TABLE events (id BIGINT PRIMARY KEY, job TEXT NOT NULL, namespace TEXT NOT NULL, table_name TEXT NOT NULL,
  snapshot TEXT NOT NULL, time_ms BIGINT NOT NULL, operation TEXT NOT NULL,
  added_records BIGINT NOT NULL, deleted_records BIGINT NOT NULL, added_files BIGINT NOT NULL,
  deleted_files BIGINT NOT NULL, added_bytes BIGINT NOT NULL, deleted_bytes BIGINT NOT NULL);
CREATE TABLE jobs (job TEXT PRIMARY KEY, saved TEXT NOT NULL);
INSERT INTO "jobs" VALUES('53df1345-afa4-4e76-9567-71b91ab907ef','{"board":{"tables":[{"table":"sales.orders","state":"current","lag_ms":null,"recovery_point_ms":1798213257643,"planned_bytes":0,"done_bytes":0,"deletion_held":false,"error":"","warnings":[],"first_seen_ms":1798213257643}],"continuous":false},"state":"complete","reason":"","first_start_ms":1798213257571}');
CREATE TABLE objects (uuid TEXT PRIMARY KEY, kind TEXT NOT NULL, name TEXT NOT NULL, sealed TEXT NOT NULL);
INSERT INTO "objects" VALUES('054a8b95-8a12-4819-844c-69bbd0ec9261','warehouses','dr','+vopezXhZMe2ehaXWbHGSar4V5ylEWtdknYgZUhxm7x9ZMtx1GZcx5of2cjzToQmaesAebZnMsuhYat+TAkRG2vh0WZ6Mea73LJyQUHrErZeBej/TBGVuSuJ6/qr2E//4RnxWKal4s1FT9O/lxLfp9y7T3rDRQUV+FNSHcHjiYeTHWEUU9aMEXvyhSCUbVWBAUomCmfgfO0UmmVV7TqnAAhhjUqegh+jVvs9+UHM/D0E1Hgba19X/ZYQUyEpUWsFL6htz+LRpF3JbJMv');
INSERT INTO "objects" VALUES('67e3e285-a04d-471a-99ad-155104d53835','catalogs','dr','BhtzzNCPZcVMwTwegGg1326MbFlY/SYVH1uAR6dcJc2bbdWZ8jDkYy/08GqDKRpleY3tlafsh3i0F3gIsmOJZ2/8XGbRhs1+LvV7ZT6I');
INSERT INTO "objects" VALUES('82288713-1077-4210-8c7f-d501f673a90d','warehouses','prod','Qw7fLFlc2mJ8UW8K6ruAmwXS9w6Ma88yCJ6ScixvZgP4cCzOLmhSnTjKVgJAx7GRB6ijKOIQinIxZsRjuwMKWdi/OiLqOsAGlAXW+N7YHCv/UDZUbcTYsMc3FK5K/t76TPT+zwZ2+xALCIZWgkpPST/K5ZbXTPxJE2mvcwHUjrBQLJhBQDhwE1eI+zky23PYhubUzu423Z7sYCoZ4s5ZIL/K+PX7sewu0RSrD9rlXM5EPTEuydcwStuCdcsYeFmHlUodcn1UXWawPjG8TQ8=');
INSERT INTO "objects" VALUES('03c78e26-9934-4c31-a546-fd262ef7350e','catalogs','prod','bRWPjqTHA9ZVg/ZaocU+xTErj9ofKxe7J7U1KlA2bdX7YEBQKpI9+jpHpkCJNcmNk7U7dPYHlsDTUTBAVaz3BEiWCfuGhqzGobThnwqgLhQ=');
INSERT INTO "objects" VALUES('d39dd8d5-0f62-4390-ad41-b24492d049c1','warehouses','replica','0Mpio6VbYVyL7r8PK9huDKgTBsohBtpzut1iWEyW6/awFPLS58iUY9lAJh6oOBdLC2AM4NnORXloZN4Az7UB8ab5ik7z4SKuaJdGlQTdqn2wZPaQUUeYICeshN/twjrnuzurK+xgRKQbakE08tapin2PcsePRprMRn3IKYC47hfa5Ie39o30iwOIQ7nazUNIcS++enEuprVJO8jZZS8QOZkTGOUm40pcIWYECIfQzHup8vLas5Vw6hWqIGF9Xb96/p/nPzk4FNhxqXpZzs5zEXM=');
INSERT INTO "objects" VALUES('6fbeb910-9654-47b7-90e9-875374db47e3','catalogs','replica','jAMfnKAvfOAb1qvxzoaEvkvOn960bZsAJI+PUDgK0r6lP2DyVAxORh5tT83BWK+DrNNh3C3XUXUUJMopF6G8wXHuUqGrUR/fJELfcigT1hspptI=');
INSERT INTO "objects" VALUES('99492f33-3b37-4984-9042-6578deb7c35f','warehouses','source','F0V0ehbfVw2f4NhTJVg9vsGwNaGgsAYl1F6h7cKb2M7HovTl3mw6rN7O/Si/elrCS0ebYGaVDkbJb5dG3sViPE0Nlmuk+kYVvwJykDtSfv2960MfoR1Wtxj5AiacbVw6PG7Zvf2Zib+UGPo9vsOGVuA6I1s7Togbm6hXHdLO2p84k/mpQ5CPb7wWOCj1Q32xz7JBsVdZ2vEx64G2x0tApc75/rqbwq47NNsjtxl7NQhhDvDAUfQZ8ii6YYVWu34rcb3GpfoLLjvwodG2D1OmfQ==');
INSERT INTO "objects" VALUES('2fdbbdb7-d87d-494b-9793-8665249e4af7','catalogs','source','4O/nLgUhu7msTGzs6/G8IswyOZcmHKe6ghgfVkA/ox5DFt+c4EsGJpNW85q2gEQLGODJNb1fyyodJWXpv+AgkL1cKNhy/lTnKUwKcBvr5OCWYQ==');
INSERT INTO "objects" VALUES('d7da7c34-3b83-4e66-a400-37de3dc8dcc8','warehouses','stream','ckAQx1jTsRrsv5PIDRKW3mnfiuS3k/OnCMYTTY2ZTllhKPxuEpFwC+gmLjmNoh0nnj/JXP5AVhw6UF4G0k4Y1m3I8kEbMJLYEGjoveMinLP1pMWjFRmzgz5kZfYnocfyKKLUxusBIIzuHJBgcdT4RDpXgA8iTFHEaoTf3ooUuJbrCWSe9wbjrbsjaMuhJmH1c+A8XnUOsKhtOa9ZWK7ULvrzEdYaiUm53KYw68qUoC3VKD102UJ4nxlcVLGFaHXVx906DiZ3vctQUpS7jjDE0A==');
INSERT INTO "objects" VALUES('889c1e37-d61b-4ca1-ba3e-ca5d814d511d','catalogs','stream','61MoV00EvVLygLyrllv8AzHFytnZhVajj35ZraZcJXChJFkSYeNi1O0r1OV1Iq06EGqcqW4mMkygAYpmFM36NUl82pdyPgyFZq0YwySw+Uskog==');
INSERT INTO "objects" VALUES('53df1345-afa4-4e76-9567-71b91ab907ef','replications','to-replica','t1OKVUFPvXQo7zrAF80Jk1BkjrlVFlIpxU7XBII/ncIJRN1vPWfOxBqgZo9jks/4W5/CCHUG0f8RHXBbIGQ7T8diQMa6qX+ZvA1CX5vr68puFSwshP5a03RuP3n0R+yHNCFdIzhQ5i8KKQ==');
CREATE TABLE operations (id BIGINT PRIMARY KEY, job TEXT NOT NULL, namespace TEXT NOT NULL, table_name TEXT NOT NULL,
  type TEXT NOT NULL, status TEXT NOT NULL, start_ms BIGINT NOT NULL, end_ms BIGINT NOT NULL,
  duration_ms BIGINT NOT NULL, files BIGINT NOT NULL, bytes BIGINT NOT NULL, error TEXT NOT NULL);
INSERT INTO "operations" VALUES(1,'53df1345-afa4-4e76-9567-71b91ab907ef','sales','orders','CREATE','replicated',1798213257643,1798213257965,322,1,947,'');
CREATE TABLE serac_version (version BIGINT NOT NULL);
INSERT INTO "serac_version" VALUES(1);
CREATE TABLE tokens (id BIGINT PRIMARY KEY, name TEXT NOT NULL, role TEXT NOT NULL, hash TEXT NOT NULL UNIQUE,
  created_ms BIGINT NOT NULL, expires_ms BIGINT NOT NULL);
INSERT INTO "tokens" VALUES(1,'admin','admin','ba63f907f1ecfb0401b12b3693a237626391faaf8fa961bcbba46ff5a86fd7c8',1798213257543,1829749257543);
INSERT INTO "tokens" VALUES(2,'sample','admin','ab7c6a09588db3c09ef26c9008bcf28178dacb501d811fa7176b4dd3e30f0917',1798213258427,4951813258427);
CREATE TABLE totals (job TEXT NOT NULL, day TEXT NOT NULL, operations BIGINT NOT NULL, failures BIGINT NOT NULL,
  files BIGINT NOT NULL, bytes BIGINT NOT NULL, PRIMARY KEY (job, day));
INSERT INTO "totals" VALUES('53df1345-afa4-4e76-9567-71b91ab907ef','2026-12-25',1,0,1,947);
CREATE TABLE transfers (id BIGINT PRIMARY KEY, operation_id BIGINT NOT NULL, source TEXT NOT NULL,
  target TEXT NOT NULL, bytes BIGINT NOT NULL, start_ms BIGINT NOT NULL, duration_ms BIGINT NOT NULL);
INSERT INTO "transfers" VALUES(1,1,'s3://sample-source/sales/orders/data/00000-0-fafda316-cac0-420c-b295-a8f1b3230ee6.parquet','s3://sample-replica/sales/orders/data/00000-0-fafda316-cac0-420c-b295-a8f1b3230ee6.parquet',947,1798213257788,35);
CREATE INDEX operations_by_job ON operations (job, id);
CREATE INDEX operations_by_table ON operations (job, table_name, id);
CREATE INDEX operations_by_namespace ON operations (job, namespace, id);
CREATE INDEX operations_by_status ON operations (job, status, id);
CREATE INDEX operations_by_type ON operations (job, type, id);
CREATE INDEX transfers_by_operation ON transfers (operation_id, id);
CREATE INDEX events_by_job ON events (job, id);
CREATE INDEX events_by_snapshot ON events (job, snapshot);
CREATE INDEX events_by_table ON events (job, table_name, id);
CREATE INDEX checks_by_job ON checks (job, id);
CREATE INDEX check_results_by_check ON check_results (check_id, id);
COMMIT;
