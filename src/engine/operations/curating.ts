// What a person does to see and correct the store, from the viewer or the command line.
import { undo } from '../undo.ts';
import { browse, forgetMany, mark, move, trace } from './curating/memories.ts';
import { overview } from './curating/overview.ts';
import {
  assign,
  excludeProject,
  linkFolder,
  mergeProject,
  projects,
  renameProject,
  unlinkFolder,
} from './curating/projects.ts';
import { decide, review } from './curating/review.ts';
import { sessions, timeline } from './curating/sessions.ts';

export const CURATING_OPERATIONS = {
  browse,
  trace,
  mark,
  move,
  forgetMany,
  review,
  decide,
  undo,
  projects,
  renameProject,
  mergeProject,
  excludeProject,
  linkFolder,
  unlinkFolder,
  assign,
  sessions,
  timeline,
  overview,
};
