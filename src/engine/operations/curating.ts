export const CURATING_OPERATIONS = {};
