-- One row per episode and folder that holds it: where its pictures are.
select
    episodes.episode_id,
    sources.path,
    sources.member,
    episode_folders.folder,
    episode_folders.image_count
from episodes
inner join episode_folders
    on
        episodes.episode_id = episode_folders.episode_id
        and episodes.flight_digest = episode_folders.flight_digest
inner join sources on episode_folders.source_id = sources.source_id
