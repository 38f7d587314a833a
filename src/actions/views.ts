/** A view is an MCP App: a page that a client shows beside a tool's result. Its source is in src/views/. */
export const VIEW_TYPE = 'text/html;profile=mcp-app';

/** The key in a result's `_meta` that holds the data for its view. No model sees it. */
export const VIEW_DATA = 'sitewright/view';

export function viewUri(name: string): string {
  return `ui://sitewright/${name}.html`;
}

export const PICKER_VIEW = 'picker';

export interface PickerData {
  /** Absent for the shared files. */
  url?: string;
  /** The extensions that the site allows. */
  types: string[];
  largestBytes: number;
}

/** A part of a review's file, which is too large for one result. */
export interface ReviewData {
  stage: string;
  /** The same for all parts of one file. */
  revision: string;
  parts: number;
  text: string;
}
