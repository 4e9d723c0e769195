export const OBSERVING_OPERATIONS = {};
