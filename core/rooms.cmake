# The folders of core, in order. A room may include headers of its own and of the rooms before it.
set(ESPALIER_ROOMS
    model target load legality steps lower print measure trace figure search export
    engine explain sweep lesson workspace publish session project)
