-- The runs that have a flight, or a folder, with one of the route digests in $1.
select run_id from episodes
where flight_digest >> 24 in (select unnest(cast($1 as bigint[])))
union
select run_id from episode_folders
where state != 'read' and flight_digest >> 24 in (select unnest(cast($1 as bigint[])))
